// shutdown-backout: shutdown makes a JDK pool abandon its workers before they have started, though
// another submitter has already queued a task for them. That task never runs, and the pool never
// terminates. It is played on pools of one thread and of two.
//
//     java ShutdownBackout.java
//
// Pause: one submitter for each worker, in the thread factory.
// Control: the same calls, with each allowed to return before the next.
// Workarounds: shutdown waits for the submitters to return; or shutdownNow follows a timed wait.
// Exit status: 0 reproduced, 10 not reproduced on this version, 1 anything else went wrong.

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicReference;

public class ShutdownBackout {
    enum Run { CONTROL, RACE, WORKAROUND_WAIT, WORKAROUND_NOW }

    static boolean losesTask(int size, Run run) throws Exception {
        boolean race = run != Run.CONTROL;
        var pause = new AtomicReference<Runnable>();
        var pool = (ThreadPoolExecutor) Executors.newFixedThreadPool(size, worker -> {
            reach(pause);
            return new Thread(worker);
        });

        var x = new FutureTask<>(() -> null);
        Runnable calls = () -> {
            pool.execute(x);
            if (run != Run.WORKAROUND_WAIT) {
                pool.shutdown();
            }
        };
        for (int worker = 0; worker < size; worker++) {
            Runnable later = calls;
            calls = () -> {
                pause.set(race ? later : null);
                try {
                    pool.execute(() -> { });
                } catch (RejectedExecutionException refusal) {
                    // Correct for this task: the pool was shut down during the call.
                }
                if (!race) {
                    later.run();
                }
            };
        }
        calls.run();
        if (run == Run.WORKAROUND_WAIT) {
            pool.shutdown();
        } else if (run == Run.WORKAROUND_NOW && !pool.awaitTermination(100, MILLISECONDS)) {
            pool.shutdownNow().forEach(Runnable::run);
        }

        // Every call has returned, so if there is no worker now there will never be one.
        boolean lost = pool.getPoolSize() == 0 && !x.isDone();
        if (!lost && !pool.awaitTermination(60, SECONDS)) {
            throw new IllegalStateException("no termination: " + pool);
        }
        System.out.printf(
                "%s: size %d, X was accepted and %s; %d threads, %d queued, terminated: %b%n",
                run, size, lost ? "never ran" : "ran",
                pool.getPoolSize(), pool.getQueue().size(), pool.isTerminated());
        return lost;
    }

    static boolean anyLosesTask(Run run) throws Exception {
        return losesTask(1, run) | losesTask(2, run);
    }

    /** If the pause is set, clears it and waits here while another thread carries it out. */
    static void reach(AtomicReference<Runnable> pause) {
        Runnable meanwhile = pause.getAndSet(null);
        if (meanwhile != null) {
            CompletableFuture.runAsync(meanwhile, task -> new Thread(task).start()).join();
        }
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> finish(1, "harness failed: " + e));
        delayedExecutor(90, SECONDS).execute(() -> finish(1, "harness failed: timed out"));
        if (anyLosesTask(Run.CONTROL)) {
            finish(1, "control failed");
        } else if (!anyLosesTask(Run.RACE)) {
            finish(10, "not reproduced on this version");
        } else if (anyLosesTask(Run.WORKAROUND_WAIT) || anyLosesTask(Run.WORKAROUND_NOW)) {
            finish(1, "workaround failed");
        } else {
            finish(0, "reproduced");
        }
    }

    static void finish(int status, String verdict) {
        System.out.println(verdict);
        System.exit(status);
    }
}
