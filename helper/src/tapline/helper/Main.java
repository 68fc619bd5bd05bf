package tapline.helper;

import android.net.LocalServerSocket;
import android.os.Looper;
import java.io.IOException;

/** Starts the helper: {@code Main SOCKET BUILD IDLE_MS}. docs/helper-protocol.md has the rest. */
public final class Main {
    private static final long START_LIMIT_MS = 15_000;

    private Main() {
    }

    public static void main(final String[] args) {
        // Android's own handler would ask the system to show a crash dialog over the app under test.
        Thread.setDefaultUncaughtExceptionHandler(new Thread.UncaughtExceptionHandler() {
            @Override
            public void uncaughtException(Thread thread, Throwable error) {
                Lifetime.crash(error);
            }
        });
        if (args.length != 3 || !args[2].matches("[0-9]{1,12}")) {
            Lifetime.fail("usage: tapline.helper.Main SOCKET BUILD IDLE_MS");
        }
        // Connecting waits for a callback on this Looper, so it has to happen on another thread.
        Looper.prepareMainLooper();
        new Thread("server") {
            @Override
            public void run() {
                serve(args[0], args[1], Long.parseLong(args[2]));
            }
        }.start();
        Looper.loop();
    }

    private static void serve(String socketName, String build, long idleMs) {
        Thread limit = Lifetime.failAfter(START_LIMIT_MS, "Android did not answer while the helper started");
        Automation automation = null;
        try {
            automation = Automation.connect();
            LocalServerSocket socket = listen(socketName);
            Server server = new Server(automation, build);
            automation.subscribe(new Events(server));
            Lifetime.endWithSystem();
            limit.interrupt();
            Lifetime.ready();
            server.run(socket, idleMs);
        } catch (IOException | ReflectiveOperationException | RuntimeException e) {
            if (automation != null) {
                automation.release();
            }
            Lifetime.crash(e);
        }
    }

    private static LocalServerSocket listen(String name) throws IOException {
        try {
            return new LocalServerSocket(name);
        } catch (IOException e) {
            throw new IOException("could not listen on " + name + ": " + e.getMessage(), e);
        }
    }
}
