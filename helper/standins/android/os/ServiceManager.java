package android.os;

import standin.ClipboardService;

/** Finds services by name. */
public final class ServiceManager {
    public static IBinder getService(String name) {
        switch (name) {
            case "clipboard":
                return new ClipboardService();
            case "accessibility":
            case "display":
            case "input":
                return new IBinder() { };
            default:
                return null;
        }
    }
}
