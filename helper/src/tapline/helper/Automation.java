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
        if (CLEAR_CACHE == null || !Boolean.TRUE.equals(CLEAR_CACHE.invoke(ui))) {
            // Setting the info flushes the cache as a side effect, even when nothing in it changed.
            ui.setServiceInfo(serviceInfo);
        }
    }

    boolean inject(InputEvent event, boolean waitForApp) throws ReflectiveOperationException {
        if (INJECT == null) {
            return ui.injectInputEvent(event, waitForApp);
        }
        // The public form also waits for window animations, and waiting is the host's decision.
        return (Boolean) INJECT.invoke(ui, event, waitForApp, false);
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
