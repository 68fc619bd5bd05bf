package tapline.helper;

import android.app.UiAutomation;
import android.view.accessibility.AccessibilityEvent;

/** Turns accessibility events into CHANGED and TOAST. It runs on the main Looper and never blocks. */
final class Events implements UiAutomation.OnAccessibilityEventListener {
    private static final int NOT_A_CHANGE = AccessibilityEvent.TYPE_ANNOUNCEMENT
            | AccessibilityEvent.TYPE_TOUCH_INTERACTION_START | AccessibilityEvent.TYPE_TOUCH_INTERACTION_END;

    private final Server server;

    Events(Server server) {
        this.server = server;
    }

    @Override
    public void onAccessibilityEvent(AccessibilityEvent event) {
        if ((event.getEventType() & NOT_A_CHANGE) != 0) {
            return;
        }
        Frame toast = isToast(event) ? toast(event) : null;
        for (Client client : server.clients()) {
            client.outbox.changed(toast);
        }
    }

    // Notifications have the same event type. The class is Toast$TN up to Android 10, and Toast after it.
    private static boolean isToast(AccessibilityEvent event) {
        return event.getEventType() == AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED
                && String.valueOf(event.getClassName()).startsWith("android.widget.Toast");
    }

    private static Frame toast(AccessibilityEvent event) {
        StringBuilder text = new StringBuilder();
        for (CharSequence part : event.getText()) {
            if (part != null && part.length() > 0) {
                text.append(text.length() > 0 ? "\n" : "").append(part);
            }
        }
        return new Frame(Frame.EVENT_ID, Frame.TOAST).putString(event.getPackageName()).putString(text);
    }
}
