package tapline.helper;

import android.os.SystemClock;
import android.view.InputDevice;
import android.view.MotionEvent;
import java.util.List;

/** Plays strokes as a touchscreen would report them. */
final class Touch {
    // MotionEvent.FLAG_CANCELED, without which newer versions' input verifier rejects a cancel.
    private static final int FLAG_CANCELED = 0x20;

    private final Injector.Turn turn;
    /** The uptime that the samples' times count from. */
    private long origin = SystemClock.uptimeMillis();

    private Stroke stroke;
    private long downTime;
    private int sample;
    private int fingersDown;

    Touch(Injector.Turn turn) {
        this.turn = turn;
    }

    void play(List<Stroke> strokes) throws Problem, InterruptedException {
        try {
            for (Stroke next : strokes) {
                stroke = next;
                press();
                move();
                lift();
            }
        } finally {
            // A cancel, since a lift would click whatever is under the finger. One goes for each number of
            // fingers, because after a failure it is unknown how many Android counts; it drops the others.
            for (; fingersDown > 0; fingersDown--) {
                turn.undo(event(MotionEvent.ACTION_CANCEL, SystemClock.uptimeMillis()));
            }
        }
    }

    private void press() throws Problem, InterruptedException {
        awaitSample(0);
        downTime = SystemClock.uptimeMillis();
        while (fingersDown < stroke.fingers) {
            fingersDown++;
            int action = fingersDown == 1 ? MotionEvent.ACTION_DOWN : ofLastFinger(MotionEvent.ACTION_POINTER_DOWN);
            turn.send(event(action, downTime), true);
        }
        // If the app was slow to take the press, what follows is put off: a long press must not become a tap.
        origin = SystemClock.uptimeMillis() - stroke.ms[0];
    }

    private void move() throws Problem, InterruptedException {
        int last = stroke.ms.length - 1;
        while (sample < last) {
            awaitSample(sample + 1);
            // A plain tap has no move. Moves do not wait for the app, which takes them only once a frame.
            if (sample < last || stroke.movesAt(sample)) {
                turn.send(event(MotionEvent.ACTION_MOVE, plannedTime()), false);
            }
        }
    }

    private void lift() throws Problem, InterruptedException {
        while (fingersDown > 0) {
            int action = fingersDown == 1 ? MotionEvent.ACTION_UP : ofLastFinger(MotionEvent.ACTION_POINTER_UP);
            turn.send(event(action, plannedTime()), true);
            fingersDown--;
        }
    }

    private void awaitSample(int next) throws InterruptedException {
        Thread.sleep(Math.max(0, origin + stroke.ms[next] - SystemClock.uptimeMillis()));
        sample = next;
    }

    // Apps work out a fling's speed from events' times, so these are free of the scheduler's jitter.
    private long plannedTime() {
        return origin + stroke.ms[sample];
    }

    private int ofLastFinger(int action) {
        return action | (fingersDown - 1) << MotionEvent.ACTION_POINTER_INDEX_SHIFT;
    }

    private MotionEvent event(int action, long time) {
        MotionEvent.PointerProperties[] fingers = new MotionEvent.PointerProperties[fingersDown];
        MotionEvent.PointerCoords[] places = new MotionEvent.PointerCoords[fingersDown];
        for (int i = 0; i < fingersDown; i++) {
            fingers[i] = new MotionEvent.PointerProperties();
            fingers[i].id = i;
            fingers[i].toolType = MotionEvent.TOOL_TYPE_FINGER;
            places[i] = new MotionEvent.PointerCoords();
            places[i].x = stroke.x(sample, i);
            places[i].y = stroke.y(sample, i);
            places[i].pressure = 1;
            places[i].size = 1;
        }
        return MotionEvent.obtain(downTime, time, action, fingersDown, fingers, places,
                0, 0, 1, 1, 0, 0, InputDevice.SOURCE_TOUCHSCREEN,
                action == MotionEvent.ACTION_CANCEL ? FLAG_CANCELED : 0);
    }
}
