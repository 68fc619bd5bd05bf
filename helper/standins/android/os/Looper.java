package android.os;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** The main thread's queue of work. */
public final class Looper {
    private static volatile Looper main;

    private final Thread thread = Thread.currentThread();
    private final BlockingQueue<Runnable> queue = new LinkedBlockingQueue<>();

    public static void prepareMainLooper() {
        if (main != null) {
            throw new IllegalStateException("the main Looper is already prepared");
        }
        main = new Looper();
    }

    public static Looper getMainLooper() {
        return main;
    }

    public static void loop() {
        if (main == null || main.thread != Thread.currentThread()) {
            throw new IllegalStateException("this thread has no Looper");
        }
        try {
            while (true) {
                main.queue.take().run();
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Takes the place of a Handler. */
    public void post(Runnable work) {
        queue.add(work);
    }
}
