package android.view;

import standin.Scene;

/** The one display. */
public final class DisplayInfo {
    public int rotation;
    public int logicalWidth = Scene.WIDTH;
    public int logicalHeight = Scene.HEIGHT;
}
