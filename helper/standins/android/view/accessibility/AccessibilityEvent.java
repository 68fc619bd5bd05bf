package android.view.accessibility;

import java.util.List;

/** Something that happened on the screen. */
public final class AccessibilityEvent {
    public static final int TYPE_VIEW_FOCUSED = 0x8;
    public static final int TYPE_VIEW_TEXT_CHANGED = 0x10;
    public static final int TYPE_NOTIFICATION_STATE_CHANGED = 0x40;
    public static final int TYPE_WINDOW_CONTENT_CHANGED = 0x800;
    public static final int TYPE_ANNOUNCEMENT = 0x4000;
    public static final int TYPE_TOUCH_INTERACTION_START = 0x100000;
    public static final int TYPE_TOUCH_INTERACTION_END = 0x200000;
    public static final int TYPES_ALL_MASK = -1;

    private final int type;
    private final String packageName;
    private final String className;
    private final String text;

    public AccessibilityEvent(int type, String packageName, String className, String text) {
        this.type = type;
        this.packageName = packageName;
        this.className = className;
        this.text = text;
    }

    public int getEventType() {
        return type;
    }

    public CharSequence getPackageName() {
        return packageName;
    }

    public CharSequence getClassName() {
        return className;
    }

    public List<CharSequence> getText() {
        return text == null ? List.of() : List.of(text);
    }
}
