package android.content;

import android.os.IBinder;

/** Has one signature for each call, as at the API level being run. */
public interface IClipboard {
    // API 24 to 28
    default ClipData getPrimaryClip(String caller) {
        return ((standin.ClipboardService) this).getPrimaryClip(caller, null, 0, 0);
    }

    default void setPrimaryClip(ClipData clip, String caller) {
        ((standin.ClipboardService) this).setPrimaryClip(clip, caller, null, 0, 0);
    }
    // API end

    // API 29 to 33
    default ClipData getPrimaryClip(String caller, int user) {
        return ((standin.ClipboardService) this).getPrimaryClip(caller, null, user, 0);
    }

    default void setPrimaryClip(ClipData clip, String caller, int user) {
        ((standin.ClipboardService) this).setPrimaryClip(clip, caller, null, user, 0);
    }
    // API end

    // API 34 to 99
    ClipData getPrimaryClip(String caller, String tag, int user, int device);

    void setPrimaryClip(ClipData clip, String caller, String tag, int user, int device);
    // API end

    /** Turns a binder into the service. */
    abstract class Stub {
        public static IClipboard asInterface(IBinder binder) {
            return (IClipboard) binder;
        }
    }
}
