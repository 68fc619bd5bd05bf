package tapline.helper;

import android.net.LocalServerSocket;
import android.net.LocalSocket;
import android.os.SystemClock;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Admits clients, and stops the helper when asked to or when it has had none for a while. */
final class Server {
    private static final int ROOT_UID = 0;
    private static final int SHELL_UID = 2000;
    private static final long STOP_LIMIT_MS = 5_000;

    private final Automation automation;
    private final Injector injector;
    private final Commands commands;
    private final List<Client> clients = new CopyOnWriteArrayList<>();
    private long idleSince;
    private boolean stopping;

    Server(Automation automation, String build) {
        this.automation = automation;
        injector = new Injector(automation);
        commands = new Commands(automation, injector, this, build);
    }

    /** Safe to walk without a lock. */
    List<Client> clients() {
        return clients;
    }

    void run(LocalServerSocket listener, final long idleMs) throws IOException {
        idleSince = SystemClock.uptimeMillis();
        new Thread("idle") {
            @Override
            public void run() {
                awaitIdle(idleMs);
                release();
                Lifetime.exit(0);
            }
        }.start();
        while (true) {
            LocalSocket socket = listener.accept();
            if (!admit(socket)) {
                Client.hangUp(socket);
            }
        }
    }

    synchronized void left(Client client) {
        clients.remove(client);
        idleSince = SystemClock.uptimeMillis();
        notifyAll();
    }

    /** Releases UiAutomation, sends the reply and exits. */
    void quit(Client asker, boolean force, Frame reply) throws Problem {
        synchronized (this) {
            if (stopping) {
                throw Problem.refused("the helper is already stopping");
            }
            for (Client client : clients) {
                if (client != asker) {
                    if (!force) {
                        throw Problem.refused("another client is connected");
                    }
                    client.abandonWork();
                }
            }
            stopping = true;
        }
        release();
        asker.outbox.send(reply);
        Lifetime.exit(0);
    }

    private synchronized boolean admit(LocalSocket socket) {
        try {
            // Any app can connect to an abstract socket, and would get the whole screen and keyboard with it.
            int uid = socket.getPeerCredentials().getUid();
            if (stopping || uid != SHELL_UID && uid != ROOT_UID) {
                return false;
            }
            Client client = new Client(socket, this, commands);
            clients.add(client);
            new Thread(client, "client").start();
            return true;
        } catch (IOException gone) {
            return false;
        }
    }

    private synchronized void awaitIdle(long idleMs) {
        try {
            while (true) {
                long left = idleSince + idleMs - SystemClock.uptimeMillis();
                if (stopping || !clients.isEmpty()) {
                    wait();
                } else if (left > 0) {
                    wait(left);
                } else {
                    stopping = true;
                    return;
                }
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private void release() {
        Lifetime.failAfter(STOP_LIMIT_MS, "the helper could not stop in good order");
        injector.close();
        automation.release();
    }
}
