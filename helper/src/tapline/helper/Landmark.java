package tapline.helper;

import android.graphics.Rect;
import android.os.SystemClock;
import android.view.accessibility.AccessibilityNodeInfo;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A node that a read has sent, kept so that the app can be asked where it is now. */
final class Landmark {
    private static final int MAX_GAP_MS = 1_000;

    private final AccessibilityNodeInfo node;
    // As they were sent: a refresh overwrites the node's own.
    private final String text;
    private final String description;
    // In nanoseconds, because whole milliseconds could cut a gap short. Prefetching only makes the bounds older.
    private long fetchedBy = System.nanoTime();

    Landmark(AccessibilityNodeInfo node, String text, String description) {
        this.node = node;
        this.text = text;
        this.description = description;
    }

    /** The list is null if there was no read. */
    static Rect locate(List<Landmark> lastRead, int index, int gapMs)
            throws Problem, InterruptedException, ReflectiveOperationException {
        if (gapMs < 0 || gapMs > MAX_GAP_MS) {
            throw Problem.refused("the gap must be 0 to " + MAX_GAP_MS + " ms");
        }
        if (lastRead == null) {
            throw Problem.refused("the screen has not been read");
        }
        if (index < 0 || index >= lastRead.size()) {
            throw Problem.refused("the last read has no node " + index);
        }
        return lastRead.get(index).boundsAfter(gapMs);
    }

    private Rect boundsAfter(int gapMs) throws Problem, InterruptedException, ReflectiveOperationException {
        long due = fetchedBy + TimeUnit.MILLISECONDS.toNanos(gapMs);
        while (due - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
        }
        long askedAt = SystemClock.uptimeMillis();
        // This bypasses the cache and prefetches nothing.
        if (!node.refresh()) {
            throw Problem.refused(Automation.wentUnanswered(askedAt) ? "the app did not answer" : "the node is gone");
        }
        fetchedBy = System.nanoTime();
        if (!node.isVisibleToUser()) {
            throw Problem.refused("the node is no longer visible");
        }
        // A list reuses a row's views for another row.
        if (!text.equals(Nodes.text(node)) || !description.equals(Nodes.description(node))) {
            throw Problem.refused("the node's text or description has changed");
        }
        Rect bounds = new Rect();
        node.getBoundsInScreen(bounds);
        return bounds;
    }
}
