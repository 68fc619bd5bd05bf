package tapline.helper;

import android.view.InputEvent;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;

/** Sends input events for one action at a time, and limits how long a hung app can hold an action up. */
final class Injector {
    // Android's own limit is 30 s an event. Ours is above the 5 s after which it calls an app hung.
    private static final int EVENT_LIMIT_S = 8;
    private static final int CLOSE_LIMIT_S = 2;

    private final Automation automation;
    private final Semaphore turns = new Semaphore(1, true);
    // One thread, so that the event that lifts a finger can never overtake a stuck one that puts it down.
    private final ExecutorService sender = Executors.newSingleThreadExecutor();

    Injector(Automation automation) {
        this.automation = automation;
    }

    Turn takeTurn() throws InterruptedException {
        turns.acquire();
        return new Turn();
    }

    /** Gives an interrupted action the time to lift its fingers and keys. */
    void close() {
        try {
            turns.tryAcquire(CLOSE_LIMIT_S, TimeUnit.SECONDS);
            sender.shutdown();
            sender.awaitTermination(CLOSE_LIMIT_S, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Future<Boolean> submit(final InputEvent event, final boolean waitForApp, final AtomicBoolean claimed) {
        return sender.submit(new Callable<Boolean>() {
            @Override
            public Boolean call() throws ReflectiveOperationException {
                return claimed.compareAndSet(false, true) && automation.inject(event, waitForApp);
            }
        });
    }

    /** One action's sole use of the phone's input. A problem is a refusal only while no event has gone in. */
    final class Turn implements AutoCloseable {
        private boolean begun;

        /** Without {@code waitForApp}, Android only says whether it queued the event. */
        void send(InputEvent event, boolean waitForApp) throws Problem, InterruptedException {
            // Whoever claims the event first decides: the sender to inject it, or this thread to withdraw it.
            AtomicBoolean claimed = new AtomicBoolean();
            try {
                if (!submit(event, waitForApp, claimed).get(EVENT_LIMIT_S, TimeUnit.SECONDS)) {
                    throw problem("Android did not accept the input");
                }
                begun = true;
            } catch (ExecutionException e) {
                throw problem(Vendors.explainInjection(e));
            } catch (TimeoutException e) {
                begun |= claimed.getAndSet(true);
                throw problem("the app did not take the input within " + EVENT_LIMIT_S + " s");
            }
        }

        /** Queues an event that takes back an earlier one. Nobody waits for it, as it may be behind a stuck one. */
        void undo(InputEvent event) {
            submit(event, false, new AtomicBoolean());
        }

        @Override
        public void close() {
            turns.release();
        }

        private Problem problem(String reason) {
            return begun ? Problem.failed(reason) : Problem.refused(reason);
        }
    }
}
