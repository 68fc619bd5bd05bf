package android.view;

/** What keys and touches have in common. */
public abstract class InputEvent {
    public final long downTime;
    public final long eventTime;
    public final int action;
    public final int source;

    InputEvent(long downTime, long eventTime, int action, int source) {
        this.downTime = downTime;
        this.eventTime = eventTime;
        this.action = action;
        this.source = source;
    }
}
