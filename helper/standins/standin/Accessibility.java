package standin;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.os.Build;
import android.os.SystemClock;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityNodeInfo;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The accessibility service: one client, its flags, and a node cache that no event refreshes. */
public final class Accessibility {
    public static final int CONNECTION_ID = 7;

    private static final long QUERY_LIMIT_MS = 5_000;
    private static final long FIRST_WINDOWS_MS = 30;
    private static final Map<View, View> CACHE = new ConcurrentHashMap<>();

    private static volatile Consumer<AccessibilityEvent> client;
    private static volatile int flags;
    private static volatile int eventTypes;
    private static volatile long windowsFrom = Long.MAX_VALUE;

    private Accessibility() {
    }

    public static synchronized void register(Consumer<AccessibilityEvent> newClient) {
        if (client != null || "1".equals(System.getenv("STANDIN_TAKEN"))) {
            throw new IllegalStateException("UiAutomationService " + newClient + "already registered!");
        }
        client = newClient;
    }

    public static void unregister() {
        client = null;
    }

    public static void requireClient() {
        if (client == null) {
            throw new IllegalStateException("UiAutomation not connected!");
        }
    }

    public static synchronized void configure(AccessibilityServiceInfo info) {
        flags = info.flags;
        eventTypes = info.eventTypes;
        boolean wanted = has(AccessibilityServiceInfo.FLAG_RETRIEVE_INTERACTIVE_WINDOWS) && !Fault.NO_WINDOWS.on();
        windowsFrom = wanted ? Math.min(windowsFrom, SystemClock.uptimeMillis() + FIRST_WINDOWS_MS) : Long.MAX_VALUE;
    }

    public static boolean has(int flag) {
        return (flags & flag) != 0;
    }

    public static boolean tracksWindows() {
        return SystemClock.uptimeMillis() >= windowsFrom;
    }

    public static void flush() {
        CACHE.clear();
    }

    /** Returns null if the app does not answer. */
    public static AccessibilityNodeInfo query(View view) {
        return answers(view) ? new AccessibilityNodeInfo(view, CACHE.computeIfAbsent(view, Scene::copy)) : null;
    }

    /** Asks the app whatever the cache holds, and returns null if it does not answer. */
    public static View fetch(View view) {
        if (!answers(view)) {
            return null;
        }
        View fresh = Scene.copy(view);
        // Before Android 9, the answer goes into the cache all the same.
        if (Build.VERSION.SDK_INT < 28) {
            CACHE.put(view, fresh);
        }
        return fresh;
    }

    private static boolean answers(View view) {
        if (Fault.HUNG.on() && Scene.APP.children.contains(view)) {
            SystemClock.sleep(QUERY_LIMIT_MS);
            return false;
        }
        return true;
    }

    static void send(AccessibilityEvent event) {
        Consumer<AccessibilityEvent> receiver = client;
        if (receiver != null && (event.getEventType() & eventTypes) != 0) {
            receiver.accept(event);
        }
    }
}
