package android.hardware.display;

import android.os.IBinder;
import android.view.DisplayInfo;

/** The display service. */
public interface IDisplayManager {
    DisplayInfo getDisplayInfo(int displayId);

    /** Turns a binder into the service. */
    abstract class Stub {
        public static IDisplayManager asInterface(IBinder binder) {
            return displayId -> displayId == 0 ? new DisplayInfo() : null;
        }
    }
}
