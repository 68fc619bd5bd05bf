package tapline.helper;

import android.graphics.Bitmap;
import java.io.ByteArrayOutputStream;

/** Takes a screenshot, and encodes it at the size and quality asked for. */
final class Picture {
    private final int longestSide;
    private final int quality;

    Picture(int longestSide, int quality) throws Problem {
        if (longestSide < 0 || quality < 0 || quality > 100) {
            throw Problem.refused("a picture needs a size of 0 or more and a quality of 0 to 100");
        }
        this.longestSide = longestSide;
        this.quality = quality;
    }

    static Bitmap grab(Automation automation) throws Problem {
        Bitmap bitmap;
        try {
            bitmap = automation.ui.takeScreenshot();
        } catch (RuntimeException | LinkageError e) {
            throw Problem.refused("Android could not take a screenshot: " + Problem.describe(e));
        }
        if (bitmap == null) {
            throw Problem.refused("Android gave no screenshot; the screen may be off, or the app may forbid it");
        }
        return bitmap;
    }

    /** Recycles the bitmap: its pixels are outside the Java heap, so the collector would be slow to free them. */
    byte[] encode(Bitmap grabbed) throws Problem {
        Bitmap bitmap = grabbed;
        try {
            // Some versions hand over a bitmap in graphics memory, which software cannot draw from.
            if ("HARDWARE".equals(String.valueOf(bitmap.getConfig()))) {
                bitmap = replace(bitmap, bitmap.copy(Bitmap.Config.ARGB_8888, false));
            }
            int longest = Math.max(bitmap.getWidth(), bitmap.getHeight());
            if (longestSide > 0 && longestSide < longest) {
                int width = shrink(bitmap.getWidth(), longest);
                int height = shrink(bitmap.getHeight(), longest);
                bitmap = replace(bitmap, Bitmap.createScaledBitmap(bitmap, width, height, true));
            }
            ByteArrayOutputStream out = new ByteArrayOutputStream(1 << 18);
            if (!bitmap.compress(quality == 0 ? Bitmap.CompressFormat.PNG : Bitmap.CompressFormat.JPEG, quality, out)) {
                throw Problem.failed("Android could not encode the screenshot");
            }
            return out.toByteArray();
        } finally {
            bitmap.recycle();
        }
    }

    private int shrink(int side, int longest) {
        return Math.max(1, (int) Math.round((double) side * longestSide / longest));
    }

    private static Bitmap replace(Bitmap old, Bitmap next) throws Problem {
        if (next == null) {
            throw Problem.failed("Android could not copy the screenshot");
        }
        if (next != old) {
            old.recycle();
        }
        return next;
    }
}
