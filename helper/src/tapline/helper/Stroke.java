package tapline.helper;

import java.util.ArrayList;
import java.util.List;

/** The path of some fingers, from going down to lifting. */
final class Stroke {
    // A MotionEvent holds no more.
    private static final int MAX_FINGERS = 16;

    final int fingers;
    /** For each sample, its time from the start of the request. */
    final int[] ms;
    private final int[] points;

    private Stroke(Request request, int notBefore) throws Problem {
        fingers = request.nextInt();
        if (fingers < 1 || fingers > MAX_FINGERS) {
            throw Problem.refused("a stroke needs 1 to " + MAX_FINGERS + " fingers");
        }
        ms = new int[request.nextCount(4 + 8 * fingers)];
        if (ms.length == 0) {
            throw Problem.refused("a stroke needs a sample");
        }
        points = new int[ms.length * fingers * 2];
        for (int sample = 0; sample < ms.length; sample++) {
            ms[sample] = request.nextInt();
            if (ms[sample] < (sample == 0 ? notBefore : ms[sample - 1])) {
                throw Problem.refused("a touch's times must not go back");
            }
            for (int i = 0; i < fingers * 2; i++) {
                points[sample * fingers * 2 + i] = request.nextInt();
            }
        }
    }

    /** Reads the whole request, so that a bad last stroke is refused before the first is made. */
    static List<Stroke> readAll(Request request) throws Problem {
        List<Stroke> strokes = new ArrayList<>();
        int end = 0;
        for (int left = request.nextCount(8); left > 0; left--) {
            Stroke stroke = new Stroke(request, end);
            end = stroke.ms[stroke.ms.length - 1];
            strokes.add(stroke);
        }
        return strokes;
    }

    int x(int sample, int finger) {
        return points[(sample * fingers + finger) * 2];
    }

    int y(int sample, int finger) {
        return points[(sample * fingers + finger) * 2 + 1];
    }

    /** Whether any finger is elsewhere than in the sample before. */
    boolean movesAt(int sample) {
        for (int finger = 0; finger < fingers; finger++) {
            if (x(sample, finger) != x(sample - 1, finger) || y(sample, finger) != y(sample - 1, finger)) {
                return true;
            }
        }
        return false;
    }
}
