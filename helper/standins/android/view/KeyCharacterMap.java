package android.view;

import java.util.ArrayList;
import java.util.List;

/** The virtual keyboard's keys for ASCII. */
public final class KeyCharacterMap {
    public static final int VIRTUAL_KEYBOARD = -1;

    private static final int SHIFT = 0x41;
    // Each starts at key code 7, and has a NUL for each key that types nothing.
    private static final int FIRST_CODE = 7;
    private static final String PLAIN = "0123456789" + "\0".repeat(12)
            + "abcdefghijklmnopqrstuvwxyz,.\0\0\0\0\t \0\0\0\n\0`-=[]\\;'/";
    private static final String SHIFTED = ")!@#$%^&*(" + "\0".repeat(12)
            + "ABCDEFGHIJKLMNOPQRSTUVWXYZ<>\0\0\0\0\t \0\0\0\n\0~_+{}|:\"?";

    public static KeyCharacterMap load(int deviceId) {
        return new KeyCharacterMap();
    }

    /** Returns NUL if the key types nothing. */
    public static char character(int code, int metaState) {
        int index = code - FIRST_CODE;
        if (index < 0 || index >= PLAIN.length() || (metaState & ~SHIFT) != 0) {
            return 0;
        }
        return (metaState == 0 ? PLAIN : SHIFTED).charAt(index);
    }

    /** Returns null if any character has no key. The events are stale, as real ones become in a long text. */
    public KeyEvent[] getEvents(char[] characters) {
        List<KeyEvent> events = new ArrayList<>();
        for (char character : characters) {
            boolean shifted = PLAIN.indexOf(character) < 0;
            int index = (shifted ? SHIFTED : PLAIN).indexOf(character);
            if (character == 0 || index < 0) {
                return null;
            }
            if (shifted) {
                events.add(event(KeyEvent.ACTION_DOWN, KeyEvent.KEYCODE_SHIFT_LEFT, SHIFT));
            }
            events.add(event(KeyEvent.ACTION_DOWN, FIRST_CODE + index, shifted ? SHIFT : 0));
            events.add(event(KeyEvent.ACTION_UP, FIRST_CODE + index, shifted ? SHIFT : 0));
            if (shifted) {
                events.add(event(KeyEvent.ACTION_UP, KeyEvent.KEYCODE_SHIFT_LEFT, 0));
            }
        }
        return events.toArray(new KeyEvent[0]);
    }

    private static KeyEvent event(int action, int code, int metaState) {
        return new KeyEvent(0, 0, action, code, 0, metaState, VIRTUAL_KEYBOARD, 0, 0, InputDevice.SOURCE_KEYBOARD);
    }
}
