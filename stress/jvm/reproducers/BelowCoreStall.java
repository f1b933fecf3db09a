// below-core-stall: with core time-out on, a task is queued for a JDK worker that has already timed
// out, and then waits behind a busy worker although the pool is below its core size.
//
//     java BelowCoreStall.java
//
// Pause: the worker, in an override of the queue's poll, after super.poll has timed out.
// Control: the worker leaves before the task is submitted.
// Workaround: core threads do not time out.
// Exit status: 0 reproduced, 10 not reproduced on this version, 1 anything else went wrong.

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

public class BelowCoreStall {
    enum Run { CONTROL, RACE, WORKAROUND }

    static boolean stalls(Run run) throws Exception {
        var timedOut = new CompletableFuture<Thread>();
        var mayLeave = new CompletableFuture<Void>();
        var queue = new LinkedBlockingQueue<Runnable>() {
            @Override
            public Runnable poll(long time, TimeUnit unit) throws InterruptedException {
                Runnable task = super.poll(time, unit);
                if (task == null) {
                    timedOut.complete(Thread.currentThread());
                    mayLeave.join();
                }
                return task;
            }
        };
        var pool = new ThreadPoolExecutor(2, 2, 1, MILLISECONDS, queue);
        pool.allowCoreThreadTimeOut(run != Run.WORKAROUND);

        var release = new CompletableFuture<Void>();
        pool.execute(release::join);
        pool.execute(() -> { });
        if (run == Run.WORKAROUND) {
            timedOut.completeOnTimeout(null, 200, MILLISECONDS); // 200 keep-alives.
        }
        Thread w1 = timedOut.join();

        var x = new FutureTask<>(() -> null);
        if (run != Run.CONTROL) {
            pool.execute(x);
        }
        mayLeave.complete(null);
        if (w1 != null) {
            w1.join();
        }
        if (run == Run.CONTROL) {
            pool.execute(x);
        }

        // Only the busy worker is left and no call is in progress, so nothing else can start X.
        boolean stranded = pool.getPoolSize() == 1 && !x.isDone();
        if (!stranded) {
            x.get();
        }
        System.out.println(run + ": " + (stranded
                ? "X waits behind the busy worker, with 1 thread of a core size of 2"
                : "X ran on a second thread while the first worker was busy"));
        release.complete(null);
        pool.shutdown();
        return stranded;
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> finish(1, "harness failed: " + e));
        delayedExecutor(90, SECONDS).execute(() -> finish(1, "harness failed: timed out"));
        if (stalls(Run.CONTROL)) {
            finish(1, "control failed");
        } else if (!stalls(Run.RACE)) {
            finish(10, "not reproduced on this version");
        } else if (stalls(Run.WORKAROUND)) {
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
