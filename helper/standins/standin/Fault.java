package standin;

/** What can be made to go wrong: STANDIN_FAULT=no-windows selects NO_WINDOWS. */
public enum Fault {
    /** The window list stays empty, and the service info is null. */
    NO_WINDOWS,
    /** Screenshots are null. */
    NO_SCREENSHOT,
    /** Injection throws, as it does without a vendor's second debugging switch. */
    NO_INJECTION,
    /** Every move is turned down, which fails a stroke half way. */
    NO_MOVES,
    /** The app answers for its root only; other queries and input wait until Android gives up. */
    HUNG,
    /** Peers have an app's uid. */
    STRANGER;

    public boolean on() {
        return name().replace('_', '-').equalsIgnoreCase(System.getenv("STANDIN_FAULT"));
    }
}
