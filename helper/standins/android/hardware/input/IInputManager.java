package android.hardware.input;

import android.os.IBinder;
import android.view.InputEvent;
import standin.Input;

/** The input service. Mode 2 waits for the app. */
public interface IInputManager {
    boolean injectInputEvent(InputEvent event, int mode);

    /** Turns a binder into the service. */
    abstract class Stub {
        public static IInputManager asInterface(IBinder binder) {
            return (event, mode) -> Input.inject(event, mode == 2);
        }
    }
}
