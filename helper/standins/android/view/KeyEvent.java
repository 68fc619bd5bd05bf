package android.view;

/** A key going down or up. */
public final class KeyEvent extends InputEvent {
    public static final int ACTION_DOWN = 0;
    public static final int ACTION_UP = 1;
    public static final int FLAG_CANCELED = 0x20;
    public static final int KEYCODE_SHIFT_LEFT = 59;
    public static final int KEYCODE_DEL = 67;
    public static final int KEYCODE_PASTE = 279;

    private final int code;
    private final int metaState;

    public KeyEvent(long downTime, long eventTime, int action, int code, int repeat, int metaState,
            int deviceId, int scanCode, int flags, int source) {
        super(downTime, eventTime, action, source);
        this.code = code;
        this.metaState = metaState;
    }

    public int getAction() {
        return action;
    }

    public int getKeyCode() {
        return code;
    }

    public int getMetaState() {
        return metaState;
    }
}
