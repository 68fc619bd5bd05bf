package tapline.helper;

import android.net.LocalSocket;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

/** One connection: reads its requests and hands them to threads of its own. */
final class Client implements Runnable {
    // Both bound the memory that one client can hold; a picture is about 10 MB.
    private static final int MAX_WAITING = 256;
    private static final int MAX_PICTURES = 4;

    final Outbox outbox;
    /** The nodes of the last read, or null. Dropping them releases them: recycling would only feed a pool. */
    volatile List<Landmark> lastRead;
    private final LocalSocket socket;
    private final Server server;
    private final Commands commands;
    private final ExecutorService inOrder = Executors.newSingleThreadExecutor();
    private final ExecutorService pictures = Executors.newFixedThreadPool(MAX_PICTURES);
    private final Semaphore room = new Semaphore(MAX_WAITING);

    Client(LocalSocket socket, Server server, Commands commands) throws IOException {
        this.socket = socket;
        this.server = server;
        this.commands = commands;
        outbox = new Outbox(socket.getOutputStream());
    }

    @Override
    public void run() {
        Thread events = new Thread(outbox, "events");
        events.start();
        try {
            DataInputStream in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
            while (true) {
                dispatch(new Request(in));
            }
        } catch (IOException ended) {
            server.left(this);
            abandonWork();
            lastRead = null;
            events.interrupt();
            hangUp(socket);
        }
    }

    /** Drops what is waiting and interrupts what is running, which lifts any finger that is down. */
    synchronized void abandonWork() {
        inOrder.shutdownNow();
        pictures.shutdownNow();
    }

    static void hangUp(LocalSocket socket) {
        try (LocalSocket closing = socket) {
            // Closing alone does not wake a thread that is blocked in a write.
            closing.shutdownOutput();
        } catch (IOException alreadyGone) {
            return;
        }
    }

    private void dispatch(final Request request) {
        room.acquireUninterruptibly();
        synchronized (this) {
            if (inOrder.isShutdown()) {
                return;
            }
            (request.kind == Request.PICTURE ? pictures : inOrder).execute(new Runnable() {
                @Override
                public void run() {
                    commands.answer(request, Client.this);
                    room.release();
                }
            });
        }
    }
}
