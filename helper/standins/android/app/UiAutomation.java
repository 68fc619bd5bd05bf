package android.app;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.graphics.Bitmap;
import android.os.Build;
import android.os.Looper;
import android.view.InputEvent;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import standin.Accessibility;
import standin.Fault;
import standin.Input;
import standin.Scene;

/** The client's side of UiAutomation. */
public final class UiAutomation {
    private final Looper looper;
    private final IUiAutomationConnection connection;
    private volatile OnAccessibilityEventListener listener;

    public UiAutomation(Looper looper, IUiAutomationConnection connection) {
        this.looper = Objects.requireNonNull(looper);
        this.connection = Objects.requireNonNull(connection);
    }

    /** Times out, as the real one does, unless another thread is running the Looper. */
    public void connect(int flags) {
        Objects.requireNonNull(Looper.getMainLooper(), "no main Looper");
        if (flags != 1) {
            throw new IllegalArgumentException("the user's accessibility services would be stopped");
        }
        Accessibility.register(event -> looper.post(() -> {
            if (listener != null) {
                listener.onAccessibilityEvent(event);
            }
        }));
        CompletableFuture.runAsync(() -> { }, looper::post).orTimeout(5, TimeUnit.SECONDS).join();
    }

    public int getConnectionId() {
        Accessibility.requireClient();
        return Accessibility.CONNECTION_ID;
    }

    public void disconnect() {
        connection.disconnect();
    }

    public void setOnAccessibilityEventListener(OnAccessibilityEventListener newListener) {
        Accessibility.requireClient();
        listener = newListener;
    }

    public AccessibilityServiceInfo getServiceInfo() {
        Accessibility.requireClient();
        return Fault.NO_WINDOWS.on() ? null : new AccessibilityServiceInfo();
    }

    public void setServiceInfo(AccessibilityServiceInfo info) {
        Accessibility.requireClient();
        Accessibility.flush();
        Accessibility.configure(info);
    }

    // API 34 to 99
    public boolean clearCache() {
        Accessibility.requireClient();
        Accessibility.flush();
        return true;
    }
    // API end

    public List<AccessibilityWindowInfo> getWindows() {
        Accessibility.requireClient();
        if (!Accessibility.tracksWindows()) {
            return List.of();
        }
        return List.of(new AccessibilityWindowInfo(AccessibilityWindowInfo.TYPE_SYSTEM, Scene.STATUS_BAR),
                new AccessibilityWindowInfo(AccessibilityWindowInfo.TYPE_APPLICATION, Scene.APP));
    }

    public AccessibilityNodeInfo getRootInActiveWindow() {
        Accessibility.requireClient();
        return Accessibility.query(Scene.APP);
    }

    public AccessibilityNodeInfo findFocus(int focus) {
        Accessibility.requireClient();
        AccessibilityNodeInfo field = Accessibility.query(Scene.NAME);
        return focus == AccessibilityNodeInfo.FOCUS_INPUT && field != null && field.isFocused() ? field : null;
    }

    public boolean injectInputEvent(InputEvent event, boolean sync) {
        return inject(event, sync, Build.VERSION.SDK_INT >= 29);
    }

    // API 31 to 99
    public boolean injectInputEvent(InputEvent event, boolean sync, boolean waitForAnimations) {
        return inject(event, sync, waitForAnimations);
    }
    // API end

    public Bitmap takeScreenshot() {
        Accessibility.requireClient();
        boolean hardware = Build.VERSION.SDK_INT >= 28 && Build.VERSION.SDK_INT <= 33;
        Bitmap.Config config = Bitmap.Config.valueOf(hardware ? "HARDWARE" : "ARGB_8888");
        return Fault.NO_SCREENSHOT.on() ? null : new Bitmap(Scene.draw(), config);
    }

    private static boolean inject(InputEvent event, boolean sync, boolean choseToWait) {
        Accessibility.requireClient();
        if (choseToWait) {
            throw new IllegalArgumentException("the input would wait for window animations");
        }
        return Input.inject(event, sync);
    }

    /** Called on the Looper's thread. */
    public interface OnAccessibilityEventListener {
        void onAccessibilityEvent(AccessibilityEvent event);
    }
}
