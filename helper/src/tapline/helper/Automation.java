package tapline.helper;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.app.UiAutomation;
import android.os.Looper;
import android.os.SystemClock;
import android.util.Log;
import android.view.InputEvent;
import android.view.accessibility.AccessibilityEvent;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/** The connection to UiAutomation, and those of its calls that are hidden or differ between versions. */
final class Automation {
    private static final int DONT_SUPPRESS_ACCESSIBILITY_SERVICES = 1;
    private static final int INJECT_ASYNC = 0;
    private static final int INJECT_AND_WAIT_FOR_FINISH = 2;
    private static final long FIRST_WINDOWS_MS = 500;
    // Android gives up on an app after 5 s, and then answers just as if the app had said no.
    private static final long UNANSWERED_MS = 4_500;

    private static final Method CLEAR_CACHE = Reflect.optional(UiAutomation.class, "clearCache");
    private static final Method INJECT =
            Reflect.optional(UiAutomation.class, "injectInputEvent", InputEvent.class, boolean.class, boolean.class);

    final UiAutomation ui;
    private final Object connection;
    private volatile AccessibilityServiceInfo serviceInfo;

    private Automation(UiAutomation ui, Object connection) {
        this.ui = ui;
        this.connection = connection;
    }

    /** After a failure the process must exit: nothing else undoes a connection that timed out half way. */
    static Automation connect() throws ReflectiveOperationException {
        Object connection = Class.forName("android.app.UiAutomationConnection").getConstructor().newInstance();
        UiAutomation ui = UiAutomation.class
                .getConstructor(Looper.class, Class.forName("android.app.IUiAutomationConnection"))
                .newInstance(Looper.getMainLooper(), connection);
        Method withFlags = Reflect.optional(UiAutomation.class, "connect", int.class);
        try {
            if (withFlags != null) {
                withFlags.invoke(ui, DONT_SUPPRESS_ACCESSIBILITY_SERVICES);
            } else {
                UiAutomation.class.getMethod("connect").invoke(ui);
            }
        } catch (InvocationTargetException e) {
            if (Problem.describe(e).contains("already registered")) {
                Lifetime.fail("UiAutomation is already registered: another automation tool is using the phone");
            }
            throw e;
        }
        return new Automation(ui, connection);
    }

    /** Whether a query that began at this uptime, and has just come back empty, ran into a hung app. */
    static boolean wentUnanswered(long askedAt) {
        return SystemClock.uptimeMillis() - askedAt >= UNANSWERED_MS;
    }

    /** Asks for every event, window and view. */
    void subscribe(UiAutomation.OnAccessibilityEventListener listener) {
        AccessibilityServiceInfo info = ui.getServiceInfo();
        if (info == null) {
            info = new AccessibilityServiceInfo();
            info.feedbackType = AccessibilityServiceInfo.FEEDBACK_GENERIC;
        }
        info.eventTypes = AccessibilityEvent.TYPES_ALL_MASK;
        info.flags |= AccessibilityServiceInfo.FLAG_RETRIEVE_INTERACTIVE_WINDOWS
                | AccessibilityServiceInfo.FLAG_INCLUDE_NOT_IMPORTANT_VIEWS
                | AccessibilityServiceInfo.FLAG_REPORT_VIEW_IDS;
        serviceInfo = info;
        ui.setServiceInfo(info);
        ui.setOnAccessibilityEventListener(listener);

        // Android only now starts to track windows, and a read that came too soon would miss the keyboard.
        long deadline = SystemClock.uptimeMillis() + FIRST_WINDOWS_MS;
        while (ui.getWindows().isEmpty() && SystemClock.uptimeMillis() < deadline) {
            SystemClock.sleep(10);
        }
    }

    void flushCache() throws ReflectiveOperationException {
        boolean flushed = CLEAR_CACHE == null ? flushHiddenCache() : Boolean.TRUE.equals(CLEAR_CACHE.invoke(ui));
        if (!flushed) {
            // This flushes the cache as a side effect. It comes last because Android tells every app of it.
            ui.setServiceInfo(serviceInfo);
        }
    }

    // One cache for the process up to Android 12, and one for each connection in 13.
    private boolean flushHiddenCache() throws ReflectiveOperationException {
        Class<?> type = Class.forName("android.view.accessibility.AccessibilityInteractionClient");
        Object client = type.getMethod("getInstance").invoke(null);
        Method ofProcess = Reflect.optional(type, "clearCache");
        Method ofConnection = Reflect.optional(type, "clearCache", int.class);
        if (ofConnection != null) {
            ofConnection.invoke(client, UiAutomation.class.getMethod("getConnectionId").invoke(ui));
        } else if (ofProcess != null) {
            ofProcess.invoke(client);
        }
        return ofConnection != null || ofProcess != null;
    }

    /**
     * From Android 10 on, the public form holds a press back for up to 5 s while windows animate. Apps time a long
     * press from the event's own down time, so a tap that was held back would count as one.
     */
    boolean inject(InputEvent event, boolean waitForApp) throws ReflectiveOperationException {
        if (INJECT != null) {
            return (Boolean) INJECT.invoke(ui, event, waitForApp, false);
        }
        Class<?> aidl = Class.forName("android.hardware.input.IInputManager");
        return (Boolean) aidl.getMethod("injectInputEvent", InputEvent.class, int.class)
                .invoke(Services.get("input", aidl), event, waitForApp ? INJECT_AND_WAIT_FOR_FINISH : INJECT_ASYNC);
    }

    /** Lets the next tool connect at once; the process's death would free UiAutomation only a moment later. */
    void release() {
        try {
            try {
                // disconnect() would also put the rotation lock back to what it was when the helper started,
                // undoing what a script or the phone's owner has set since.
                Method unregister = connection.getClass().getDeclaredMethod("unregisterUiTestAutomationServiceLocked");
                unregister.setAccessible(true);
                unregister.invoke(connection);
            } catch (NoSuchMethodException absent) {
                UiAutomation.class.getMethod("disconnect").invoke(ui);
            }
        } catch (ReflectiveOperationException | RuntimeException e) {
            Log.e("tapline", "UiAutomation stays taken until the helper has exited", e);
        }
    }
}
