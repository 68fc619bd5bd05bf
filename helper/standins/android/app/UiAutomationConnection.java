package android.app;

import standin.Accessibility;

/** Holds the registration with the system. */
public final class UiAutomationConnection implements IUiAutomationConnection {
    @Override
    public void disconnect() {
        unregisterUiTestAutomationServiceLocked();
        System.err.println("the rotation lock was reset");
    }

    private void unregisterUiTestAutomationServiceLocked() {
        Accessibility.requireClient();
        Accessibility.unregister();
    }
}
