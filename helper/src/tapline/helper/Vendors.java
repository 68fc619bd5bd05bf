package tapline.helper;

import android.content.ClipData;

/** What the helper does because vendors' builds differ from stock Android. */
final class Vendors {
    private Vendors() {
    }

    /** Xiaomi and others deny the shell input until a second switch is on, and their error does not say so. */
    static String explainInjection(Throwable error) {
        if (Problem.unwrap(error) instanceof SecurityException) {
            return "the phone does not allow input over adb; in its developer options, turn on "
                    + "\"USB debugging (Security settings)\" or the like (" + Problem.describe(error) + ")";
        }
        return Problem.describe(error);
    }

    /**
     * Stock Android added a user (10), an attribution tag (an update of 13) and a device (14) to the clipboard's
     * calls, and Honor and vivo have signatures of their own. So arguments go by type, not by version: the first
     * string is the calling package, other strings are optional, and 0 is the first user and the default device.
     */
    static Object[] clipboardArguments(Class<?>[] types, ClipData clip) throws Problem {
        Object[] arguments = new Object[types.length];
        String caller = "com.android.shell";
        for (int i = 0; i < types.length; i++) {
            if (types[i] == ClipData.class) {
                arguments[i] = clip;
            } else if (types[i] == String.class) {
                arguments[i] = caller;
                caller = null;
            } else if (types[i] == int.class) {
                arguments[i] = 0;
            } else if (types[i] == boolean.class) {
                arguments[i] = true;
            } else {
                throw Problem.refused("this phone's clipboard wants an unknown " + types[i].getName());
            }
        }
        return arguments;
    }
}
