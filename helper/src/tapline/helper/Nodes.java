package tapline.helper;

import android.graphics.Rect;
import android.view.accessibility.AccessibilityNodeInfo;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;

/** Encodes the nodes of one reply, sending each distinct string once. */
final class Nodes {
    // Both came with API 26. Before that, an empty field gives its hint as its text.
    private static final Method HINT = Reflect.optional(AccessibilityNodeInfo.class, "getHintText");
    private static final Method SHOWS_HINT = Reflect.optional(AccessibilityNodeInfo.class, "isShowingHintText");

    private final Frame out;
    private final Map<String, Integer> names = new HashMap<>();
    private final Rect bounds = new Rect();

    Nodes(Frame out) {
        this.out = out;
        names.put("", 0);
    }

    Landmark write(AccessibilityNodeInfo node, int depth) throws ReflectiveOperationException {
        node.getBoundsInScreen(bounds);
        out.putInt(depth).putInt(flags(node)).putRect(bounds);
        String text = text(node);
        String description = description(node);
        name(node.getClassName());
        name(node.getPackageName());
        name(node.getViewIdResourceName());
        name(text);
        name(description);
        name(HINT == null ? null : (CharSequence) HINT.invoke(node));
        return new Landmark(node, text, description);
    }

    static String text(AccessibilityNodeInfo node) throws ReflectiveOperationException {
        boolean showsHint = SHOWS_HINT != null && (Boolean) SHOWS_HINT.invoke(node);
        return showsHint ? "" : plain(node.getText());
    }

    static String description(AccessibilityNodeInfo node) {
        return plain(node.getContentDescription());
    }

    private static String plain(CharSequence value) {
        return value == null ? "" : value.toString();
    }

    private void name(CharSequence value) {
        String text = plain(value);
        Integer known = names.get(text);
        if (known != null) {
            out.putInt(known);
        } else {
            out.putInt(names.size()).putString(text);
            names.put(text, names.size());
        }
    }

    private static int flags(AccessibilityNodeInfo node) {
        // The bit mask is deprecated, but both scroll actions are in it and it needs no list for each node.
        @SuppressWarnings("deprecation")
        int actions = node.getActions();
        return bit(0, node.isClickable())
                | bit(1, node.isLongClickable())
                | bit(2, node.isEnabled())
                | bit(3, node.isFocused())
                | bit(4, node.isCheckable())
                | bit(5, node.isChecked())
                | bit(6, node.isSelected())
                | bit(7, node.isScrollable())
                | bit(8, node.isPassword())
                | bit(9, node.isEditable())
                | bit(10, (actions & AccessibilityNodeInfo.ACTION_SCROLL_FORWARD) != 0)
                | bit(11, (actions & AccessibilityNodeInfo.ACTION_SCROLL_BACKWARD) != 0);
    }

    private static int bit(int index, boolean set) {
        return set ? 1 << index : 0;
    }
}
