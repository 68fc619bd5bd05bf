package tapline.helper;

import android.os.SystemClock;
import android.view.InputDevice;
import android.view.KeyCharacterMap;
import android.view.KeyEvent;
import java.util.HashMap;
import java.util.Map;

/** Presses keys on the virtual keyboard, and leaves none down. */
final class Keys {
    private final Injector.Turn turn;
    /** The down time of each key that is held, by its code. */
    private final Map<Integer, Long> held = new HashMap<>();

    Keys(Injector.Turn turn) {
        this.turn = turn;
    }

    void press(int code, int metaState) throws Problem, InterruptedException {
        if (code <= 0) {
            throw Problem.refused("there is no key " + code);
        }
        try {
            send(KeyEvent.ACTION_DOWN, code, metaState);
            send(KeyEvent.ACTION_UP, code, metaState);
        } finally {
            cancelHeld();
        }
    }

    void type(String text) throws Problem, InterruptedException {
        if (text.isEmpty()) {
            return;
        }
        KeyEvent[] events = KeyCharacterMap.load(KeyCharacterMap.VIRTUAL_KEYBOARD).getEvents(text.toCharArray());
        if (events == null) {
            // The character goes unnamed because the text may be a password.
            throw Problem.refused("the text has a character that no key types");
        }
        try {
            // The map's events all have one time, and Android drops events that are 10 s old.
            for (KeyEvent event : events) {
                send(event.getAction(), event.getKeyCode(), event.getMetaState());
            }
        } finally {
            cancelHeld();
        }
    }

    private void send(int action, int code, int metaState) throws Problem, InterruptedException {
        if (!held.containsKey(code)) {
            held.put(code, SystemClock.uptimeMillis());
        }
        turn.send(event(action, code, metaState, 0), true);
        if (action == KeyEvent.ACTION_UP) {
            held.remove(code);
        }
    }

    private void cancelHeld() {
        for (int code : held.keySet()) {
            turn.undo(event(KeyEvent.ACTION_UP, code, 0, KeyEvent.FLAG_CANCELED));
        }
    }

    private KeyEvent event(int action, int code, int metaState, int flags) {
        return new KeyEvent(held.get(code), SystemClock.uptimeMillis(), action, code, 0, metaState,
                KeyCharacterMap.VIRTUAL_KEYBOARD, 0, flags, InputDevice.SOURCE_KEYBOARD);
    }
}
