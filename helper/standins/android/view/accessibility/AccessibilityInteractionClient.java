package android.view.accessibility;

import standin.Accessibility;

/** The owner of the node cache. */
public final class AccessibilityInteractionClient {
    public static AccessibilityInteractionClient getInstance() {
        return new AccessibilityInteractionClient();
    }

    // API 24 to 32
    public void clearCache() {
        Accessibility.flush();
    }
    // API end

    // API 33 to 99
    public void clearCache(int connectionId) {
        if (connectionId == Accessibility.CONNECTION_ID) {
            Accessibility.flush();
        }
    }
    // API end
}
