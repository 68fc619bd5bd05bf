package tapline.helper;

import android.os.IBinder;
import android.os.RemoteException;
import android.util.Log;
import java.util.concurrent.atomic.AtomicBoolean;

/** The one line that the helper prints, and the ways in which its process ends. */
final class Lifetime {
    private static final String TAG = "tapline";
    private static final AtomicBoolean PRINTED = new AtomicBoolean();

    // Kept because a binder that is collected reports no death.
    private static IBinder system;

    private Lifetime() {
    }

    static void ready() {
        printOnce("ready");
    }

    static void crash(Throwable error) {
        try {
            Log.e(TAG, "the helper crashed", error);
        } finally {
            fail(Problem.describe(error));
        }
    }

    static void fail(String reason) {
        try {
            printOnce("failed: " + reason.replaceAll("\\s+", " "));
        } finally {
            exit(1);
        }
    }

    /** Halts, so that no stuck thread can keep the process. Android takes UiAutomation back from a dead one. */
    static void exit(int status) {
        Runtime.getRuntime().halt(status);
    }

    /** Fails after a time, unless the returned thread is interrupted first. */
    static Thread failAfter(final long ms, final String reason) {
        Thread timer = new Thread("limit") {
            @Override
            public void run() {
                try {
                    Thread.sleep(ms);
                } catch (InterruptedException calledOff) {
                    return;
                }
                fail(reason);
            }
        };
        timer.start();
        return timer;
    }

    /** A helper that outlived a restart of the system server would report an empty screen for ever. */
    static void endWithSystem() throws ReflectiveOperationException {
        system = Services.binder("accessibility");
        try {
            system.linkToDeath(new IBinder.DeathRecipient() {
                @Override
                public void binderDied() {
                    fail("Android restarted");
                }
            }, 0);
        } catch (RemoteException alreadyDead) {
            fail("Android restarted");
        }
    }

    // Nobody reads stdout after the first line, and adbd may have closed it.
    private static void printOnce(String line) {
        if (PRINTED.compareAndSet(false, true)) {
            System.out.println(line);
            System.out.flush();
        }
    }
}
