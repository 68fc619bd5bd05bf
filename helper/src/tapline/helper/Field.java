package tapline.helper;

import android.os.Bundle;
import android.os.SystemClock;
import android.view.accessibility.AccessibilityNodeInfo;
import java.util.ArrayDeque;
import java.util.Queue;

/** Replaces the text of the field that has the focus. */
final class Field {
    private Field() {
    }

    static void setText(Automation automation, String text) throws Problem, ReflectiveOperationException {
        automation.flushCache();
        AccessibilityNodeInfo field = focused(automation);
        if (field == null) {
            throw Problem.refused("no text field has the focus");
        }
        // The field would cut the text short and still report success. Its limit counts UTF-16 units.
        int limit = field.getMaxTextLength();
        if (limit > 0 && text.length() > limit) {
            throw Problem.refused("the field takes at most " + limit + " characters");
        }
        Bundle arguments = new Bundle();
        arguments.putCharSequence(AccessibilityNodeInfo.ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE, text);
        long askedAt = SystemClock.uptimeMillis();
        if (!field.performAction(AccessibilityNodeInfo.ACTION_SET_TEXT, arguments)) {
            // A hung app still has the action in its queue, and carries it out if it recovers.
            throw Automation.wentUnanswered(askedAt)
                    ? Problem.failed("the app did not answer") : Problem.refused("the field declined the text");
        }
    }

    // A view that draws its own fields, such as a WebView, may give itself as the focus, with the field below it.
    private static AccessibilityNodeInfo focused(Automation automation) {
        long askedAt = SystemClock.uptimeMillis();
        Queue<AccessibilityNodeInfo> waiting = new ArrayDeque<>();
        AccessibilityNodeInfo node = automation.ui.findFocus(AccessibilityNodeInfo.FOCUS_INPUT);
        while (node != null && !(node.isEditable() && node.isFocused())) {
            for (int i = 0; i < node.getChildCount() && !Automation.wentUnanswered(askedAt); i++) {
                AccessibilityNodeInfo child = node.getChild(i);
                if (child != null) {
                    waiting.add(child);
                }
            }
            node = waiting.poll();
        }
        return node;
    }
}
