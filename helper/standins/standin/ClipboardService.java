package standin;

import android.content.ClipData;
import android.content.IClipboard;
import android.os.IBinder;
import android.os.PersistableBundle;

/** The clipboard, which checks who calls it. IClipboard decides which signature a version shows. */
public final class ClipboardService implements IClipboard, IBinder {
    private static volatile ClipData clip;

    public ClipData getPrimaryClip(String caller, String tag, int user, int device) {
        check(caller, user, device);
        return clip;
    }

    public void setPrimaryClip(ClipData newClip, String caller, String tag, int user, int device) {
        check(caller, user, device);
        PersistableBundle extras = newClip.getDescription().getExtras();
        if (extras == null || !extras.getBoolean("com.android.systemui.SUPPRESS_CLIPBOARD_OVERLAY")) {
            throw new IllegalArgumentException("the clip's preview would cover the app");
        }
        clip = newClip;
    }

    static String text() {
        return clip == null ? "" : clip.getItemAt(0).getText().toString();
    }

    private static void check(String caller, int user, int device) {
        if (!"com.android.shell".equals(caller) || user != 0 || device != 0) {
            throw new SecurityException("Package " + caller + " does not belong to 2000");
        }
    }
}
