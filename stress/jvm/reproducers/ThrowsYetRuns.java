// throws-yet-runs: a JDK pool with a core size of 0 queues a task and then starts a thread for it.
// If the thread cannot start, execute throws, but the task stays queued and runs later.
//
//     java ThrowsYetRuns.java
//
// No pause. The factory asks for a stack that the system cannot give, so the JVM logs a warning.
// Control: the same failure with a core size of 1.
// Workaround: the caller removes the task after the error.
// Exit status: 0 reproduced, 10 not reproduced on this version, 1 anything else went wrong.

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicLong;

public class ThrowsYetRuns {
    enum Run { CONTROL, TRIGGER, WORKAROUND }

    static final long IMPOSSIBLE_STACK_BYTES = 1L << 60;

    static boolean throwsYetRuns(Run run) throws Exception {
        int core = run == Run.CONTROL ? 1 : 0;
        var stackBytes = new AtomicLong(IMPOSSIBLE_STACK_BYTES);
        var pool = new ThreadPoolExecutor(core, 1, 60, SECONDS, new LinkedBlockingQueue<>(),
                worker -> new Thread(null, worker, "worker", stackBytes.getAndSet(0)));

        var x = new FutureTask<>(() -> null);
        boolean threw = false;
        try {
            pool.execute(x);
        } catch (OutOfMemoryError noThread) {
            threw = true;
            if (run == Run.WORKAROUND && !pool.remove(x)) {
                throw new IllegalStateException("X could not be taken back");
            }
        }
        if (!threw && core > 0) {
            throw new IllegalStateException("this system did not refuse the thread");
        }
        pool.execute(() -> { }); // This time the thread starts.
        pool.shutdown();
        if (!pool.awaitTermination(60, SECONDS)) {
            throw new IllegalStateException("no termination: " + pool);
        }

        System.out.printf("%s: core %d, execute %s, and X %s%n", run, core,
                threw ? "threw OutOfMemoryError" : "returned", x.isDone() ? "ran" : "never ran");
        return threw && x.isDone();
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> finish(1, "harness failed: " + e));
        delayedExecutor(90, SECONDS).execute(() -> finish(1, "harness failed: timed out"));
        if (throwsYetRuns(Run.CONTROL)) {
            finish(1, "control failed");
        } else if (!throwsYetRuns(Run.TRIGGER)) {
            finish(10, "not reproduced on this version");
        } else if (throwsYetRuns(Run.WORKAROUND)) {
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
