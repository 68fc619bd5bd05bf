package android.app;

/** The type that UiAutomation's hidden constructor takes. */
public interface IUiAutomationConnection {
    void disconnect();
}
