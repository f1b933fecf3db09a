// shutdown-backout: shutdown makes a JDK pool abandon its only worker before it has started, though
// another submitter has already queued a task for it. That task never runs, and the pool never
// terminates.
//
//     java ShutdownBackout.java
//
// Pause: the first submitter, in the thread factory.
// Control: the same calls, with the first one allowed to return before the others.
// Exit status: 0 reproduced, 10 not reproduced on this version, 1 the control or harness failed.

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicReference;

public class ShutdownBackout {
    static boolean losesTask(boolean race) throws Exception {
        var pause = new AtomicReference<Runnable>();
        var pool = (ThreadPoolExecutor) Executors.newFixedThreadPool(1, worker -> {
            reach(pause);
            return new Thread(worker);
        });

        var x = new FutureTask<>(() -> null);
        Runnable submitAndShutDown = () -> {
            pool.execute(x);
            pool.shutdown();
        };
        if (race) {
            pause.set(submitAndShutDown);
        }
        try {
            pool.execute(() -> { });
        } catch (RejectedExecutionException refusal) {
            // Correct for this task: the pool was shut down during the call.
        }
        if (!race) {
            submitAndShutDown.run();
        }

        // Every call has returned, so if there is no worker now there will never be one.
        boolean lost = pool.getPoolSize() == 0 && !x.isDone();
        if (!lost && !pool.awaitTermination(60, SECONDS)) {
            throw new IllegalStateException("no termination: " + pool);
        }
        System.out.printf("%-8s X was accepted and %s; %d threads, %d queued, terminated: %b%n",
                race ? "race:" : "control:", lost ? "never ran" : "ran",
                pool.getPoolSize(), pool.getQueue().size(), pool.isTerminated());
        return lost;
    }

    /** If the pause is set, clears it and waits here while another thread carries it out. */
    static void reach(AtomicReference<Runnable> pause) {
        Runnable meanwhile = pause.getAndSet(null);
        if (meanwhile != null) {
            CompletableFuture.runAsync(meanwhile).join();
        }
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> finish(1, "harness failed: " + e));
        delayedExecutor(90, SECONDS).execute(() -> finish(1, "harness failed: timed out"));
        if (losesTask(false)) {
            finish(1, "control failed");
        } else if (losesTask(true)) {
            finish(0, "reproduced");
        } else {
            finish(10, "not reproduced on this version");
        }
    }

    static void finish(int status, String verdict) {
        System.out.println(verdict);
        System.exit(status);
    }
}
