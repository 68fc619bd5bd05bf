package android.os;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The clock that input events go by. */
public final class SystemClock {
    public static long uptimeMillis() {
        return System.nanoTime() / 1_000_000;
    }

    /** An interrupt does not cut it short. */
    public static void sleep(long ms) {
        new CompletableFuture<Void>().completeOnTimeout(null, ms, TimeUnit.MILLISECONDS).join();
    }
}
