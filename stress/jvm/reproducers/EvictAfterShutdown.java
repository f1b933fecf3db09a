// evict-after-shutdown: DiscardOldestPolicy tests for shutdown and then polls the queue. If the
// pool shuts down in between, the policy can take the last task from under a worker that has just
// seen it. That worker waits in take for ever, and the pool never terminates.
//
//     java EvictAfterShutdown.java
//
// Pauses, in overrides that call super: the submitter, after isShutdown; the worker, before take.
// Control: the pool is shut down just after the submission.
// Exit status: 0 reproduced, 10 not reproduced on this version, 1 the control or harness failed.

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;

public class EvictAfterShutdown {
    static boolean hangs(boolean race) throws Exception {
        var afterShutdownTest = new AtomicReference<Runnable>();
        var aboutToTake = new CompletableFuture<Thread>();
        var mayTake = new CompletableFuture<Void>();
        var queue = new LinkedBlockingQueue<Runnable>(1) {
            @Override
            public Runnable take() throws InterruptedException {
                aboutToTake.complete(Thread.currentThread());
                mayTake.join();
                return super.take();
            }
        };
        var policy = new ThreadPoolExecutor.DiscardOldestPolicy();
        var pool = new ThreadPoolExecutor(1, 1, 60, SECONDS, queue, policy) {
            @Override
            public boolean isShutdown() {
                boolean answer = super.isShutdown();
                reach(afterShutdownTest);
                return answer;
            }
        };

        var busy = new CompletableFuture<Void>();
        var release = new CompletableFuture<Void>();
        pool.execute(() -> {
            busy.complete(null);
            release.join();
        });
        busy.join();
        pool.execute(() -> { }); // Fills the queue.

        Runnable shutDown = () -> {
            pool.shutdown();
            release.complete(null);
            aboutToTake.join();
        };
        if (race) {
            afterShutdownTest.set(shutDown);
        }
        pool.execute(() -> { });
        if (!race) {
            shutDown.run();
        }
        mayTake.complete(null);

        // Every call has returned, so nothing will wake a worker that waits on the queue now.
        Thread worker = aboutToTake.join();
        while (worker.isAlive() && (worker.isInterrupted()
                || worker.getState() != Thread.State.WAITING
                || !(LockSupport.getBlocker(worker) instanceof Condition))) {
            Thread.yield();
        }
        System.out.printf("%-8s after shutdown: %d threads, %d active, %d queued, terminated: %b%n",
                race ? "race:" : "control:",
                pool.getPoolSize(), pool.getActiveCount(), queue.size(), pool.isTerminated());
        return !pool.isTerminated();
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
        if (hangs(false)) {
            finish(1, "control failed");
        } else if (hangs(true)) {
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
