package tapline.helper;

import java.lang.reflect.Method;

/** Finds methods that are hidden, or newer than the API 23 that the helper is compiled against. */
final class Reflect {
    private Reflect() {
    }

    /** Returns null if this Android has no such public method. */
    static Method optional(Class<?> owner, String name, Class<?>... parameters) {
        try {
            return owner.getMethod(name, parameters);
        } catch (NoSuchMethodException absent) {
            return null;
        }
    }
}
