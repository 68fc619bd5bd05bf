package tapline.helper;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;

/** A frame from the host, whose body is read one value at a time. */
final class Request {
    static final int HELLO = 1;
    static final int READ = 2;
    static final int PICTURE = 3;
    static final int TOUCH = 4;
    static final int KEY = 5;
    static final int TYPE = 6;
    static final int SET_TEXT = 7;
    static final int GET_CLIPBOARD = 8;
    static final int SET_CLIPBOARD = 9;
    static final int QUIT = 10;
    static final int LOCATE = 11;

    private static final int HEADER = 4 + 1;

    final int id;
    final int kind;
    private final ByteBuffer body;

    /** Throws at the end of the stream, and for a frame that could not be answered or skipped. */
    Request(DataInputStream in) throws IOException {
        int length = in.readInt();
        if (length < HEADER || length > Frame.MAX_LENGTH) {
            throw new IOException("a frame of " + length + " bytes");
        }
        id = in.readInt();
        if (id <= Frame.EVENT_ID) {
            throw new IOException("a request with the id " + id);
        }
        kind = in.readUnsignedByte();
        byte[] bytes = new byte[length - HEADER];
        in.readFully(bytes);
        body = ByteBuffer.wrap(bytes);
    }

    int nextByte() throws Problem {
        require(1);
        return body.get();
    }

    int nextInt() throws Problem {
        require(4);
        return body.getInt();
    }

    /** Reads a count and checks that the body can hold that many, before anything is allocated for them. */
    int nextCount(int bytesEach) throws Problem {
        int count = nextInt();
        require((long) count * bytesEach);
        return count;
    }

    String nextString() throws Problem {
        byte[] bytes = new byte[nextCount(1)];
        body.get(bytes);
        try {
            return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw Problem.refused("the text is not UTF-8");
        }
    }

    private void require(long bytes) throws Problem {
        if (bytes < 0 || bytes > body.remaining()) {
            throw Problem.refused("the request is too short");
        }
    }
}
