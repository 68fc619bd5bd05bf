package android.view.accessibility;

import android.graphics.Rect;
import standin.Accessibility;
import standin.Scene;
import standin.View;

/** A window of the scene. */
public final class AccessibilityWindowInfo {
    public static final int TYPE_APPLICATION = 1;
    public static final int TYPE_INPUT_METHOD = 2;
    public static final int TYPE_SYSTEM = 3;

    private final int type;
    private final View root;

    public AccessibilityWindowInfo(int type, View root) {
        this.type = type;
        this.root = root;
    }

    public int getType() {
        return type;
    }

    public boolean isActive() {
        return root == Scene.APP;
    }

    public void getBoundsInScreen(Rect out) {
        out.set(root.bounds);
    }

    public AccessibilityNodeInfo getRoot() {
        return Accessibility.query(root);
    }
}
