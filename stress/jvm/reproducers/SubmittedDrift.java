// submitted-drift: Tomcat counts a task in execute and discounts it in afterExecute. A task that
// leaves another way makes the count wrong for good, and TaskQueue.offer sizes the pool by it.
//
//     java -cp /usr/share/java/tomcat10-util.jar SubmittedDrift.java
//
// No race and no pause. The hooks call super, and throw only for the tasks named after them.
// Control: the same pools with no trigger, or with a refusal by the default handler.
// Workaround: a cancelled future stays in the queue, and the caller applies the rejection policy.
// Exit status: 0 reproduced, 10 not reproduced on this version, 1 anything else went wrong.

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.apache.tomcat.util.threads.TaskQueue;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;

public class SubmittedDrift {
    static final Runnable NOTHING = () -> { };
    static final Runnable BEFORE_HOOK_THROWS = () -> { };
    static final Runnable AFTER_HOOK_THROWS = () -> { };

    /** Core 1, max 1 and a queue of 1. Its worker is busy until {@code release} completes. */
    static final class Pool extends ThreadPoolExecutor {
        final CompletableFuture<Void> release = new CompletableFuture<>();
        final Thread firstWorker;

        Pool() {
            super(1, 1, 60, SECONDS, new TaskQueue(1));
            ((TaskQueue) getQueue()).setParent(this);
            firstWorker = occupyWorker(release);
        }

        Thread occupyWorker(CompletableFuture<Void> until) {
            var worker = new CompletableFuture<Thread>();
            execute(() -> {
                worker.complete(Thread.currentThread());
                until.join();
            });
            return worker.join();
        }

        void overflow(RejectedExecutionHandler policy) {
            setRejectedExecutionHandler(policy);
            execute(NOTHING);
            execute(NOTHING);
        }

        @Override
        protected void beforeExecute(Thread worker, Runnable task) {
            super.beforeExecute(worker, task);
            failIf(task == BEFORE_HOOK_THROWS);
        }

        @Override
        protected void afterExecute(Runnable task, Throwable thrown) {
            super.afterExecute(task, thrown);
            failIf(task == AFTER_HOOK_THROWS && thrown == null);
        }

        static void failIf(boolean fail) {
            if (fail) {
                Thread.currentThread().setUncaughtExceptionHandler((thread, expected) -> { });
                throw new IllegalStateException("planned failure");
            }
        }
    }

    /** Whether the count is anything but 0 once the pool has terminated. */
    static boolean drifts(String label, Consumer<Pool> trigger) throws Exception {
        var pool = new Pool();
        try {
            trigger.accept(pool);
        } catch (RejectedExecutionException | OutOfMemoryError refusal) {
            // A refused task should leave the count as it was.
        }
        pool.release.complete(null);
        pool.shutdown();
        if (!pool.awaitTermination(60, SECONDS)) {
            throw new IllegalStateException("no termination: " + pool);
        }
        System.out.printf("%-36s count after termination: %2d%n", label, pool.getSubmittedCount());
        return pool.getSubmittedCount() != 0;
    }

    /** Whether tasks given one at a time grow the pool, after something else has happened. */
    static boolean grows(String label, Consumer<Pool> earlier) {
        var pool = new Pool();
        earlier.accept(pool);
        long ahead = pool.getTaskCount();
        pool.release.complete(null);
        pool.setMaximumPoolSize(8);
        for (int given = 0; given < 10; given++) {
            while (pool.getCompletedTaskCount() < ahead + given) {
                Thread.yield();
            }
            pool.execute(NOTHING);
        }
        int threads = pool.getPoolSize();
        System.out.printf("%-36s threads for one task at a time: %d%n", label, threads);
        pool.shutdown();
        return threads > 1;
    }

    /** Whether a task waits behind one busy worker, with a maximum of 8, after an earlier task. */
    static boolean strands(String label, Runnable earlier) throws Exception {
        var pool = new Pool();
        pool.execute(earlier);
        pool.release.complete(null);
        if (earlier == AFTER_HOOK_THROWS) {
            pool.firstWorker.join(); // By then its replacement is in the pool.
        }
        while (pool.getCompletedTaskCount() < 2) {
            Thread.yield();
        }
        pool.setMaximumPoolSize(8);
        var release = new CompletableFuture<Void>();
        pool.occupyWorker(release);
        pool.execute(NOTHING);
        boolean stranded = pool.getPoolSize() == 1;
        System.out.printf("%-36s a second task %s%n", label,
                stranded ? "waits, with 1 thread of a maximum of 8" : "gets a thread");
        release.complete(null);
        pool.shutdown();
        return stranded;
    }

    static void removeThree(Pool pool) {
        for (int i = 0; i < 3; i++) {
            pool.execute(NOTHING);
            pool.remove(NOTHING);
        }
    }

    static boolean workaroundsGoWrong() throws Exception {
        Consumer<Pool> cancel = pool -> pool.submit(NOTHING).cancel(false);
        Consumer<Pool> runOnCaller = pool -> {
            try {
                pool.overflow(pool.getRejectedExecutionHandler());
            } catch (RejectedExecutionException refusal) {
                NOTHING.run();
            }
        };
        return drifts("WORKAROUND: cancel", cancel)
                | grows("WORKAROUND: cancel", cancel)
                | drifts("WORKAROUND: the caller runs it", runOnCaller)
                | grows("WORKAROUND: the caller runs it", runOnCaller);
    }

    static boolean controlsGoWrong() throws Exception {
        return drifts("CONTROL: a task runs", pool -> pool.execute(NOTHING))
                | drifts("CONTROL: a full queue refuses",
                        pool -> pool.overflow(pool.getRejectedExecutionHandler()))
                | grows("CONTROL: nothing removed", pool -> { })
                | strands("CONTROL: no hook threw", NOTHING);
    }

    static boolean triggersGoWrong() throws Exception {
        boolean any = drifts("TRIGGER: execute after shutdown", pool -> {
            pool.shutdown();
            pool.execute(NOTHING);
        });
        any |= drifts("TRIGGER: remove", pool -> {
            pool.execute(NOTHING);
            pool.remove(NOTHING);
        });
        any |= drifts("TRIGGER: purge", pool -> {
            pool.submit(NOTHING).cancel(false);
            pool.purge();
        });
        any |= drifts("TRIGGER: shutdownNow", pool -> {
            pool.execute(NOTHING);
            pool.shutdownNow();
        });
        any |= drifts("TRIGGER: the factory throws", pool -> {
            pool.setThreadFactory(worker -> {
                pool.setThreadFactory(Thread::new);
                throw new OutOfMemoryError("planned failure");
            });
            pool.setMaximumPoolSize(2);
            pool.execute(NOTHING);
        });
        return any
                | drifts("TRIGGER: discard", pool -> pool.overflow(new Pool.DiscardPolicy()))
                | drifts("TRIGGER: caller-runs", pool -> pool.overflow(new Pool.CallerRunsPolicy()))
                | drifts("TRIGGER: discard-oldest",
                        pool -> pool.overflow(new Pool.DiscardOldestPolicy()))
                | drifts("TRIGGER: beforeExecute throws", pool -> pool.execute(BEFORE_HOOK_THROWS))
                | drifts("TRIGGER: afterExecute throws", pool -> pool.execute(AFTER_HOOK_THROWS))
                | grows("EFFECT:  3 tasks were removed", SubmittedDrift::removeThree)
                | strands("EFFECT:  afterExecute threw", AFTER_HOOK_THROWS);
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> finish(1, "harness failed: " + e));
        delayedExecutor(90, SECONDS).execute(() -> finish(1, "harness failed: timed out"));
        if (controlsGoWrong()) {
            finish(1, "control failed");
        } else if (!triggersGoWrong()) {
            finish(10, "not reproduced on this version");
        } else if (workaroundsGoWrong()) {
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
