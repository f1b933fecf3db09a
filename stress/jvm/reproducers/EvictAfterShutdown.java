// evict-after-shutdown: DiscardOldestPolicy tests for shutdown and then polls the queue. If the
// pool shuts down in between, the policy can take the last task from under a worker that has just
// seen it. That worker waits in take for ever, and the pool never terminates.
//
//     java EvictAfterShutdown.java
//
// Pauses, in overrides that call super: the submitter, after isShutdown; the worker, before take.
// Control: the pool is shut down just after the submission.
// Workarounds: shutdown is called again; or the handler evicts with remove.
// Exit status: 0 reproduced, 10 not reproduced on this version, 1 anything else went wrong.

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;

public class EvictAfterShutdown {
    enum Run { CONTROL, RACE, WORKAROUND_AGAIN, WORKAROUND_REMOVE }

    static boolean hangs(Run run) throws Exception {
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
        RejectedExecutionHandler policy = run == Run.WORKAROUND_REMOVE
                ? EvictAfterShutdown::evictWithRemove
                : new ThreadPoolExecutor.DiscardOldestPolicy();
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
        if (run != Run.CONTROL) {
            afterShutdownTest.set(shutDown);
        }
        pool.execute(() -> { });
        if (run == Run.CONTROL) {
            shutDown.run();
        } else if (run == Run.WORKAROUND_AGAIN) {
            pool.shutdown();
        }
        mayTake.complete(null);

        // Every call has returned, so nothing will wake a worker that waits on the queue now.
        Thread worker = aboutToTake.join();
        while (worker.isAlive() && (worker.isInterrupted()
                || worker.getState() != Thread.State.WAITING
                || !(LockSupport.getBlocker(worker) instanceof Condition))) {
            Thread.yield();
        }
        System.out.printf("%s: after shutdown, %d threads, %d active, %d queued, terminated: %b%n",
                run, pool.getPoolSize(), pool.getActiveCount(), queue.size(), pool.isTerminated());
        return !pool.isTerminated();
    }

    static void evictWithRemove(Runnable task, ThreadPoolExecutor pool) {
        if (!pool.isShutdown()) {
            pool.remove(pool.getQueue().peek());
            pool.execute(task);
        }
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
        if (hangs(Run.CONTROL)) {
            finish(1, "control failed");
        } else if (!hangs(Run.RACE)) {
            finish(10, "not reproduced on this version");
        } else if (hangs(Run.WORKAROUND_AGAIN) || hangs(Run.WORKAROUND_REMOVE)) {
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
