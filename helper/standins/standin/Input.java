package standin;

import android.os.SystemClock;
import android.view.InputDevice;
import android.view.InputEvent;
import android.view.KeyCharacterMap;
import android.view.KeyEvent;
import android.view.MotionEvent;
import java.util.HashMap;
import java.util.Map;

/** The input dispatcher: turns down what no touchscreen or keyboard could send, and says why on stderr. */
public final class Input {
    private static final long STALE_MS = 10_000;
    private static final long INJECTION_LIMIT_MS = 30_000;
    private static final Map<Integer, Long> HELD_KEYS = new HashMap<>();

    private static MotionEvent first;
    private static long lastTime;
    private static int fingersDown;
    private static int mostFingers;

    private Input() {
    }

    public static synchronized boolean inject(InputEvent event, boolean sync) {
        if (Fault.NO_INJECTION.on()) {
            throw new SecurityException("Injecting to another application requires INJECT_EVENTS permission");
        }
        if (Fault.HUNG.on() && sync) {
            SystemClock.sleep(INJECTION_LIMIT_MS);
            return false;
        }
        try {
            long age = SystemClock.uptimeMillis() - event.eventTime;
            require(age >= 0 && age < STALE_MS && event.downTime <= event.eventTime, "a stale or impossible time");
            if (event instanceof MotionEvent) {
                touch((MotionEvent) event);
            } else {
                key((KeyEvent) event);
            }
            return true;
        } catch (IllegalArgumentException e) {
            System.err.println("input dropped: " + e.getMessage());
            return false;
        }
    }

    private static void touch(MotionEvent event) {
        int count = event.fingers.length;
        int action = event.action & 0xff;
        int index = event.action >> MotionEvent.ACTION_POINTER_INDEX_SHIFT;
        require(event.source == InputDevice.SOURCE_TOUCHSCREEN, "not from a touchscreen");
        for (int i = 0; i < count; i++) {
            require(event.fingers[i].toolType == MotionEvent.TOOL_TYPE_FINGER, "not a finger");
            require(event.fingers[i].id == i, "the fingers' ids changed");
        }
        if (action != MotionEvent.ACTION_DOWN) {
            require(fingersDown > 0, "no finger is down");
            require(event.downTime == first.downTime, "a second down time");
            require(event.eventTime >= lastTime, "time went back");
        }
        switch (action) {
            case MotionEvent.ACTION_DOWN:
                require(fingersDown == 0 && count == 1, "a finger was left down");
                first = event;
                fingersDown = 1;
                mostFingers = 1;
                break;
            case MotionEvent.ACTION_POINTER_DOWN:
                require(count == fingersDown + 1 && index == fingersDown, "not one more finger");
                fingersDown = count;
                mostFingers = Math.max(mostFingers, count);
                break;
            case MotionEvent.ACTION_MOVE:
                require(count == fingersDown && !Fault.NO_MOVES.on(), "a bad move");
                break;
            case MotionEvent.ACTION_POINTER_UP:
                require(count == fingersDown && count > 1 && index < count, "not one finger fewer");
                fingersDown--;
                break;
            case MotionEvent.ACTION_UP:
                require(count == 1 && fingersDown == 1, "not the last finger");
                fingersDown = 0;
                Scene.stroke(mostFingers, (int) first.places[0].x, (int) first.places[0].y,
                        (int) event.places[0].x, (int) event.places[0].y);
                break;
            default:
                require(action == MotionEvent.ACTION_CANCEL && count == fingersDown, "a bad cancel or action");
                fingersDown = 0;
        }
        lastTime = event.eventTime;
    }

    private static void key(KeyEvent event) {
        int code = event.getKeyCode();
        require(event.source == InputDevice.SOURCE_KEYBOARD, "not from a keyboard");
        if (event.getAction() == KeyEvent.ACTION_UP) {
            require(Long.valueOf(event.downTime).equals(HELD_KEYS.remove(code)), "the key did not go down then");
            return;
        }
        require(HELD_KEYS.putIfAbsent(code, event.downTime) == null, "a key was left down");
        if (code == KeyEvent.KEYCODE_DEL) {
            Scene.delete();
        } else if (code == KeyEvent.KEYCODE_PASTE) {
            Scene.type(ClipboardService.text());
        } else {
            char typed = KeyCharacterMap.character(code, event.getMetaState());
            // The field has one line, so enter and tab add nothing to it.
            if (typed >= ' ') {
                Scene.type(String.valueOf(typed));
            }
        }
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
