package tapline.helper;

import android.graphics.Rect;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** A reply or an event, built in memory so that it goes out in one write. */
final class Frame {
    static final int MAX_LENGTH = 64 << 20;

    static final int DONE = 0;
    static final int REFUSED = 1;
    static final int FAILED = 2;
    static final int GRABBED = 3;

    static final int EVENT_ID = 0;
    static final int CHANGED = 1;
    static final int TOAST = 2;

    private ByteBuffer buffer = ByteBuffer.allocate(64);

    Frame(int id, int kind) {
        buffer.putInt(1 + 4).putInt(id).put((byte) kind);
    }

    Frame putByte(int value) {
        grow(1).put((byte) value);
        return this;
    }

    Frame putInt(int value) {
        grow(4).putInt(value);
        return this;
    }

    Frame putBytes(byte[] value) {
        grow(4 + value.length).putInt(value.length).put(value);
        return this;
    }

    /** Null goes as the empty string. */
    Frame putString(CharSequence value) {
        return putBytes((value == null ? "" : value.toString()).getBytes(StandardCharsets.UTF_8));
    }

    Frame putRect(Rect rect) {
        return putInt(rect.left).putInt(rect.top).putInt(rect.right).putInt(rect.bottom);
    }

    /** Where the next value will go, for filling it in later. */
    int position() {
        return buffer.position();
    }

    void setByte(int position, int value) {
        buffer.put(position, (byte) value);
    }

    void setInt(int position, int value) {
        buffer.putInt(position, value);
    }

    void writeTo(OutputStream out) throws IOException {
        out.write(buffer.array(), buffer.arrayOffset(), buffer.position());
    }

    private ByteBuffer grow(int more) {
        int size = buffer.position() + more;
        if (size - 4 > MAX_LENGTH) {
            throw new IllegalStateException("the reply is larger than 64 MB");
        }
        if (more > buffer.remaining()) {
            buffer = ByteBuffer.allocate(Math.max(size, buffer.capacity() * 2))
                    .put(buffer.array(), buffer.arrayOffset(), buffer.position());
        }
        return buffer.putInt(0, size - 4);
    }
}
