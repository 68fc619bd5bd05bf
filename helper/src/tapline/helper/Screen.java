package tapline.helper;

import android.graphics.Rect;
import android.os.SystemClock;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.ArrayList;
import java.util.List;

/** One read of the screen: walks every window's nodes, within limits, into a reply. */
final class Screen {
    private static final int MAX_NODES = 50_000;
    private static final int MAX_DEPTH = 500;
    private static final long MAX_MS = 15_000;

    private static final int APP = 0;
    private static final int KEYBOARD = 1;
    private static final int SYSTEM = 2;
    private static final int OVERLAY = 3;

    private static final int ACTIVE = 1;
    private static final int PARTIAL = 2;

    private final Automation automation;
    private final Frame out;
    private final Nodes nodes;
    private final long deadline = SystemClock.uptimeMillis() + MAX_MS;
    private final List<Landmark> written = new ArrayList<>();

    // These two are about the window that is being walked.
    private boolean partial;
    private boolean hung;

    Screen(Automation automation, Frame out) {
        this.automation = automation;
        this.out = out;
        nodes = new Nodes(out);
    }

    /** Returns the nodes in the order in which they were written. */
    List<Landmark> write() throws ReflectiveOperationException, Problem {
        automation.flushCache();
        Display display = Display.now();
        out.putInt(display.rotation).putInt(display.width).putInt(display.height);

        Rect bounds = new Rect(0, 0, display.width, display.height);
        List<AccessibilityWindowInfo> windows = automation.ui.getWindows();
        if (windows.isEmpty()) {
            // The list can be empty for a while after connecting, when the active window can already be read.
            AccessibilityNodeInfo root = automation.ui.getRootInActiveWindow();
            if (root != null) {
                root.getBoundsInScreen(bounds);
            }
            out.putInt(1);
            writeWindow(APP, true, bounds, root);
            return written;
        }
        out.putInt(windows.size());
        for (AccessibilityWindowInfo window : windows) {
            window.getBoundsInScreen(bounds);
            writeWindow(kind(window), window.isActive(), bounds, spent() ? null : window.getRoot());
        }
        return written;
    }

    private void writeWindow(int kind, boolean active, Rect bounds, AccessibilityNodeInfo root)
            throws ReflectiveOperationException {
        int flagsAt = out.putByte(kind).position();
        int countAt = out.putByte(0).putRect(bounds).position();
        out.putInt(0);

        int before = written.size();
        partial = root == null;
        hung = false;
        if (root != null) {
            walk(root, 0);
        }
        out.setByte(flagsAt, (active ? ACTIVE : 0) | (partial ? PARTIAL : 0));
        out.setInt(countAt, written.size() - before);
    }

    private void walk(AccessibilityNodeInfo node, int depth) throws ReflectiveOperationException {
        written.add(nodes.write(node, depth));
        for (int i = 0; i < node.getChildCount(); i++) {
            if (hung || depth == MAX_DEPTH || spent()) {
                partial = true;
                return;
            }
            long askedAt = SystemClock.uptimeMillis();
            AccessibilityNodeInfo child = node.getChild(i);
            if (child == null) {
                partial = true;
                // Every further node of a hung app would cost another 5 s.
                hung = Automation.wentUnanswered(askedAt);
            } else if (child.isVisibleToUser()) {
                walk(child, depth + 1);
            }
        }
    }

    private boolean spent() {
        return written.size() >= MAX_NODES || SystemClock.uptimeMillis() >= deadline;
    }

    private static int kind(AccessibilityWindowInfo window) {
        switch (window.getType()) {
            case AccessibilityWindowInfo.TYPE_APPLICATION:
                return APP;
            case AccessibilityWindowInfo.TYPE_INPUT_METHOD:
                return KEYBOARD;
            case AccessibilityWindowInfo.TYPE_SYSTEM:
                return SYSTEM;
            default:
                return OVERLAY;
        }
    }
}
