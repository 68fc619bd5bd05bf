package android.content;

import android.os.PersistableBundle;

/** What is known about a clip. */
public final class ClipDescription {
    private PersistableBundle extras;

    public PersistableBundle getExtras() {
        return extras;
    }

    public void setExtras(PersistableBundle newExtras) {
        extras = newExtras;
    }
}
