package android.view;

import java.util.Arrays;

/** Where the fingers are at one moment. */
public final class MotionEvent extends InputEvent {
    public static final int ACTION_DOWN = 0;
    public static final int ACTION_UP = 1;
    public static final int ACTION_MOVE = 2;
    public static final int ACTION_CANCEL = 3;
    public static final int ACTION_POINTER_DOWN = 5;
    public static final int ACTION_POINTER_UP = 6;
    public static final int ACTION_POINTER_INDEX_SHIFT = 8;
    public static final int TOOL_TYPE_FINGER = 1;

    public PointerProperties[] fingers;
    public PointerCoords[] places;

    private MotionEvent(long downTime, long eventTime, int action, int source) {
        super(downTime, eventTime, action, source);
    }

    public static MotionEvent obtain(long downTime, long eventTime, int action, int count,
            PointerProperties[] fingers, PointerCoords[] places, int metaState, int buttonState,
            float precisionX, float precisionY, int deviceId, int edgeFlags, int source, int flags) {
        if (count < 1 || count > 16 || fingers.length < count || places.length < count) {
            throw new IllegalArgumentException("a bad pointer count");
        }
        MotionEvent event = new MotionEvent(downTime, eventTime, action, source);
        event.fingers = Arrays.copyOf(fingers, count);
        event.places = Arrays.copyOf(places, count);
        return event;
    }

    /** Which pointer it is. */
    public static final class PointerProperties {
        public int id = -1;
        public int toolType;
    }

    /** Where a pointer is. */
    public static final class PointerCoords {
        public float x;
        public float y;
        public float pressure;
        public float size;
    }
}
