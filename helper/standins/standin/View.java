package standin;

import android.graphics.Rect;
import java.util.ArrayList;
import java.util.List;

/** A view of the scene, or a copy of one as it was at some moment. */
public final class View implements Cloneable {
    public final String className;
    public final String packageName;
    public final Rect bounds;
    public final List<View> children = new ArrayList<>();
    public String id;
    public String text;
    public String hint;
    public int maxLength = -1;
    public boolean visible = true;
    public boolean clickable;
    public boolean editable;
    public boolean focused;

    View(String widget, String packageName, Rect bounds) {
        className = "android.widget." + widget;
        this.packageName = packageName;
        this.bounds = bounds;
    }

    View add(String widget, String name, int top) {
        View child = new View(widget, packageName, new Rect(40, top, 1040, top + 140));
        child.id = packageName + ":id/" + name;
        child.text = "";
        children.add(child);
        return child;
    }

    View copy() {
        try {
            return (View) clone();
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }
}
