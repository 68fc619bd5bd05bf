package tapline.helper;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Queue;

/** Writes to one client. Replies wait for a slow client; events never do. */
final class Outbox implements Runnable {
    private static final int MAX_TOASTS = 64;
    private static final Frame CHANGED = new Frame(Frame.EVENT_ID, Frame.CHANGED);

    private final OutputStream out;
    private final Object writing = new Object();
    private final Queue<Frame> toasts = new ArrayDeque<>();
    private boolean changed;

    Outbox(OutputStream out) {
        this.out = out;
    }

    /** Returns false if the client has gone, which its reader will find out too. */
    boolean send(Frame frame) {
        synchronized (writing) {
            try {
                // No flush: nothing is buffered, and a LocalSocket's flush polls in steps of 10 ms on older phones.
                frame.writeTo(out);
                return true;
            } catch (IOException gone) {
                return false;
            }
        }
    }

    /** Notes a change, and its toast unless that is null. Changes that have not gone out yet become one. */
    synchronized void changed(Frame toast) {
        if (toast != null) {
            if (toasts.size() == MAX_TOASTS) {
                toasts.remove();
            }
            toasts.add(toast);
        }
        changed = true;
        notifyAll();
    }

    /** Sends events until interrupted. */
    @Override
    public void run() {
        try {
            boolean open = true;
            while (open) {
                open = send(nextEvent());
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized Frame nextEvent() throws InterruptedException {
        while (!changed) {
            wait();
        }
        if (!toasts.isEmpty()) {
            return toasts.remove();
        }
        changed = false;
        return CHANGED;
    }
}
