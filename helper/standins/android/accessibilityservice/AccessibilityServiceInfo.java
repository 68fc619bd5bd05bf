package android.accessibilityservice;

/** What a client asks to be told. */
public final class AccessibilityServiceInfo {
    public static final int FEEDBACK_GENERIC = 0x10;
    public static final int FLAG_INCLUDE_NOT_IMPORTANT_VIEWS = 0x2;
    public static final int FLAG_REPORT_VIEW_IDS = 0x10;
    public static final int FLAG_RETRIEVE_INTERACTIVE_WINDOWS = 0x40;

    public int eventTypes;
    public int feedbackType;
    public int flags;
}
