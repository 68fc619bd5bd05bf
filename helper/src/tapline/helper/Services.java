package tapline.helper;

import android.os.IBinder;

/** Reaches system services through the hidden ServiceManager, since the helper has no Context. */
final class Services {
    private Services() {
    }

    static IBinder binder(String name) throws ReflectiveOperationException {
        Object binder = Class.forName("android.os.ServiceManager")
                .getMethod("getService", String.class).invoke(null, name);
        if (binder == null) {
            throw new IllegalStateException("Android's " + name + " service is not running");
        }
        return (IBinder) binder;
    }

    /** Returns the service as an instance of its AIDL interface. */
    static Object get(String name, Class<?> aidl) throws ReflectiveOperationException {
        return Class.forName(aidl.getName() + "$Stub")
                .getMethod("asInterface", IBinder.class).invoke(null, binder(name));
    }
}
