package tapline.helper;

/** The default display's rotation and whole size, from the hidden display service. */
final class Display {
    private static final Integer DEFAULT_DISPLAY = 0;

    final int rotation;
    final int width;
    final int height;

    private Display(Object info) throws ReflectiveOperationException {
        rotation = info.getClass().getField("rotation").getInt(info);
        width = info.getClass().getField("logicalWidth").getInt(info);
        height = info.getClass().getField("logicalHeight").getInt(info);
    }

    static Display now() throws ReflectiveOperationException, Problem {
        Class<?> type;
        Object source;
        try {
            // The service comes first because, unlike its client class, it has no cache to go stale.
            type = Class.forName("android.hardware.display.IDisplayManager");
            source = Services.get("display", type);
        } catch (ReflectiveOperationException absent) {
            type = Class.forName("android.hardware.display.DisplayManagerGlobal");
            source = type.getMethod("getInstance").invoke(null);
        }
        Object info = type.getMethod("getDisplayInfo", int.class).invoke(source, DEFAULT_DISPLAY);
        if (info == null) {
            throw Problem.refused("the phone has no default display");
        }
        return new Display(info);
    }
}
