package standin;

import android.graphics.Rect;
import android.os.Build;
import android.view.accessibility.AccessibilityEvent;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.image.BufferedImage;

/** What the stand-in phone shows, and how its one app reacts. */
public final class Scene {
    public static final int WIDTH = 1080;
    public static final int HEIGHT = 2400;
    public static final String PACKAGE = "com.example.probe";

    public static final View STATUS_BAR = new View("FrameLayout", "com.android.systemui", new Rect(0, 0, WIDTH, 96));
    public static final View APP = new View("FrameLayout", PACKAGE, new Rect(0, 0, WIDTH, HEIGHT));
    public static final View NAME = APP.add("EditText", "name", 200);
    private static final View PRESS = APP.add("Button", "press", 400);
    private static final View LAST = APP.add("TextView", "last", 600);

    static {
        NAME.hint = "Name";
        NAME.editable = true;
        NAME.clickable = true;
        NAME.maxLength = 40;
        PRESS.text = "Press";
        PRESS.clickable = true;
        // No read may show this one.
        APP.add("TextView", "offscreen", HEIGHT).visible = false;
    }

    private Scene() {
    }

    /** Like a real field, it cuts off what is past its limit without a word. */
    public static synchronized void setName(String text) {
        NAME.text = text.substring(0, Math.min(text.length(), NAME.maxLength));
        changed(AccessibilityEvent.TYPE_VIEW_TEXT_CHANGED);
    }

    public static synchronized BufferedImage draw() {
        BufferedImage image = new BufferedImage(WIDTH, HEIGHT, BufferedImage.TYPE_INT_RGB);
        Graphics2D pen = image.createGraphics();
        fill(pen, APP, Color.WHITE);
        fill(pen, STATUS_BAR, Color.BLACK);
        fill(pen, NAME, NAME.focused ? Color.YELLOW : Color.LIGHT_GRAY);
        fill(pen, PRESS, Color.BLUE);
        fill(pen, LAST, Color.GRAY);
        pen.dispose();
        return image;
    }

    static synchronized View copy(View view) {
        return view.copy();
    }

    static synchronized void stroke(int fingers, int x0, int y0, int x1, int y1) {
        LAST.text = fingers + ":" + x0 + "," + y0 + ">" + x1 + "," + y1;
        if (fingers == 1 && NAME.bounds.contains(x0, y0) && NAME.bounds.contains(x1, y1)) {
            NAME.focused = true;
            changed(AccessibilityEvent.TYPE_VIEW_FOCUSED);
        }
        if (fingers == 1 && PRESS.bounds.contains(x0, y0) && PRESS.bounds.contains(x1, y1)) {
            // A notification comes as the same type of event, and must not be taken for a toast.
            announce("android.app.Notification", "Not a toast");
            announce(Build.VERSION.SDK_INT < 30 ? "android.widget.Toast$TN" : "android.widget.Toast", "Pressed ✓");
        }
        changed(AccessibilityEvent.TYPE_WINDOW_CONTENT_CHANGED);
    }

    static synchronized void type(String text) {
        if (NAME.focused) {
            setName(NAME.text + text);
        }
    }

    static synchronized void delete() {
        if (NAME.focused && !NAME.text.isEmpty()) {
            setName(NAME.text.substring(0, NAME.text.offsetByCodePoints(NAME.text.length(), -1)));
        }
    }

    private static void changed(int type) {
        Accessibility.send(new AccessibilityEvent(type, PACKAGE, APP.className, null));
    }

    private static void announce(String className, String text) {
        int type = AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED;
        Accessibility.send(new AccessibilityEvent(type, PACKAGE, className, text));
    }

    private static void fill(Graphics2D pen, View view, Color color) {
        Rect box = view.bounds;
        pen.setColor(color);
        pen.fillRect(box.left, box.top, box.right - box.left, box.bottom - box.top);
    }
}
