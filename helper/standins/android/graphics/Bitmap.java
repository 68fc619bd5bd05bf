package android.graphics;

import java.awt.Graphics2D;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.OutputStream;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/** An image whose pixels are out of reach once it is recycled, and while it is in graphics memory. */
public final class Bitmap {
    private final BufferedImage image;
    private final Config config;
    private boolean recycled;

    public Bitmap(BufferedImage image, Config config) {
        this.image = image;
        this.config = config;
    }

    public static Bitmap createScaledBitmap(Bitmap source, int width, int height, boolean filter) {
        BufferedImage scaled = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
        Graphics2D pen = scaled.createGraphics();
        pen.drawImage(source.pixels(), 0, 0, width, height, null);
        pen.dispose();
        return new Bitmap(scaled, source.config);
    }

    public int getWidth() {
        return image.getWidth();
    }

    public int getHeight() {
        return image.getHeight();
    }

    public Config getConfig() {
        return config;
    }

    public Bitmap copy(Config newConfig, boolean mutable) {
        return recycled ? null : new Bitmap(image, newConfig);
    }

    public void recycle() {
        recycled = true;
    }

    public boolean compress(CompressFormat format, int quality, OutputStream out) {
        ImageWriter writer = ImageIO.getImageWritersByFormatName(format.name()).next();
        ImageWriteParam options = writer.getDefaultWriteParam();
        if (format == CompressFormat.JPEG) {
            options.setCompressionMode(ImageWriteParam.MODE_EXPLICIT);
            options.setCompressionQuality(quality / 100f);
        }
        try (ImageOutputStream stream = new MemoryCacheImageOutputStream(out)) {
            writer.setOutput(stream);
            writer.write(null, new IIOImage(pixels(), null, null), options);
            return true;
        } catch (IOException e) {
            return false;
        } finally {
            writer.dispose();
        }
    }

    private BufferedImage pixels() {
        if (recycled || config != Config.ARGB_8888) {
            throw new IllegalStateException("the bitmap is recycled or in graphics memory");
        }
        return image;
    }

    /** Where the pixels are. */
    public enum Config {
        ARGB_8888,
        // API 26 to 99
        HARDWARE,
        // API end
    }

    /** The file formats. */
    public enum CompressFormat { JPEG, PNG }
}
