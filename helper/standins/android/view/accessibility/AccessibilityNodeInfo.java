package android.view.accessibility;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.graphics.Rect;
import android.os.Bundle;
import standin.Accessibility;
import standin.Scene;
import standin.View;

/** A view as it was when it went into the cache, or was last refreshed. */
public final class AccessibilityNodeInfo {
    public static final int FOCUS_INPUT = 1;
    public static final int ACTION_SCROLL_FORWARD = 0x1000;
    public static final int ACTION_SCROLL_BACKWARD = 0x2000;
    public static final int ACTION_SET_TEXT = 0x200000;
    public static final String ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE = "ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE";

    private final View source;
    private View view;

    public AccessibilityNodeInfo(View source, View view) {
        this.source = source;
        this.view = view;
    }

    /** Overwrites this node with the view as it is now, or leaves it alone if the app does not answer. */
    public boolean refresh() {
        View fresh = Accessibility.fetch(source);
        if (fresh != null) {
            view = fresh;
        }
        return fresh != null;
    }

    /** The scene's layouts count as not important, so they give nothing to a client that skips such views. */
    public int getChildCount() {
        return Accessibility.has(AccessibilityServiceInfo.FLAG_INCLUDE_NOT_IMPORTANT_VIEWS) ? view.children.size() : 0;
    }

    public AccessibilityNodeInfo getChild(int index) {
        return Accessibility.query(view.children.get(index));
    }

    public boolean performAction(int action, Bundle arguments) {
        if (action != ACTION_SET_TEXT || !view.editable) {
            return false;
        }
        CharSequence text = arguments.getCharSequence(ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE);
        Scene.setName(text == null ? "" : text.toString());
        return true;
    }

    public int getActions() {
        return view.editable ? ACTION_SET_TEXT : 0;
    }

    public void getBoundsInScreen(Rect out) {
        out.set(view.bounds);
    }

    public CharSequence getClassName() {
        return view.className;
    }

    public CharSequence getPackageName() {
        return view.packageName;
    }

    public String getViewIdResourceName() {
        return Accessibility.has(AccessibilityServiceInfo.FLAG_REPORT_VIEW_IDS) ? view.id : null;
    }

    /** On every version, an empty field gives its hint here. */
    public CharSequence getText() {
        return showsHint() ? view.hint : view.text;
    }

    // API 26 to 99
    public CharSequence getHintText() {
        return view.hint;
    }

    public boolean isShowingHintText() {
        return showsHint();
    }
    // API end

    public CharSequence getContentDescription() {
        return null;
    }

    public int getMaxTextLength() {
        return view.maxLength;
    }

    public boolean isVisibleToUser() {
        return view.visible;
    }

    public boolean isClickable() {
        return view.clickable;
    }

    public boolean isEditable() {
        return view.editable;
    }

    public boolean isFocused() {
        return view.focused;
    }

    public boolean isEnabled() {
        return true;
    }

    public boolean isLongClickable() {
        return false;
    }

    public boolean isCheckable() {
        return false;
    }

    public boolean isChecked() {
        return false;
    }

    public boolean isSelected() {
        return false;
    }

    public boolean isScrollable() {
        return false;
    }

    public boolean isPassword() {
        return false;
    }

    private boolean showsHint() {
        return view.hint != null && view.text.isEmpty();
    }
}
