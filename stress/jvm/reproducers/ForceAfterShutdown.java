// force-after-shutdown: Tomcat's TaskQueue.force tests for shutdown and then enqueues. If the pool
// terminates in between, execute returns normally and the task never runs.
//
//     java -cp /usr/share/java/tomcat10-util.jar ForceAfterShutdown.java
//
// Pauses: the submitter, in overrides that call super, after offer and after isShutdown.
// Control: the pool is shut down just after the enqueue.
// Workarounds: shutdown waits for the submitter to return; or the queue is drained afterwards.
// Exit status: 0 reproduced, 10 not reproduced on this version, 1 anything else went wrong.

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.tomcat.util.threads.TaskQueue;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;

public class ForceAfterShutdown {
    enum Run { CONTROL, RACE, WORKAROUND_WAIT, WORKAROUND_DRAIN }

    static boolean losesTask(Run run) throws Exception {
        var afterOffer = new AtomicReference<Runnable>();
        var afterShutdownTest = new AtomicReference<Runnable>();
        var queue = new TaskQueue() {
            @Override
            public boolean offer(Runnable task) {
                boolean queued = super.offer(task);
                reach(afterOffer);
                return queued;
            }
        };
        var pool = new ThreadPoolExecutor(1, 2, 60, SECONDS, queue) {
            @Override
            public boolean isShutdown() {
                boolean answer = super.isShutdown();
                reach(afterShutdownTest);
                return answer;
            }
        };
        queue.setParent(pool);

        var busy = new CompletableFuture<Void>();
        var release = new CompletableFuture<Void>();
        pool.execute(() -> {
            busy.complete(null);
            release.join();
        });
        busy.join();

        Runnable terminate = () -> {
            release.complete(null);
            pool.shutdown();
            while (!pool.isTerminated()) {
                Thread.yield();
            }
        };
        afterOffer.set(() -> pool.execute(release::join)); // Takes the last thread.
        var returned = new CompletableFuture<Void>();
        if (run == Run.WORKAROUND_WAIT) {
            afterShutdownTest.set(() -> returned.thenRun(terminate));
        } else if (run != Run.CONTROL) {
            afterShutdownTest.set(terminate);
        }
        var x = new FutureTask<>(() -> null);
        boolean accepted = true;
        try {
            pool.execute(x);
        } catch (RejectedExecutionException refusal) {
            accepted = false;
        }
        if (afterShutdownTest.get() != null) {
            throw new IllegalStateException("this version never calls isShutdown in execute");
        }
        returned.complete(null);
        terminate.run();
        if (run == Run.WORKAROUND_DRAIN) {
            var left = new ArrayList<Runnable>();
            pool.getQueue().drainTo(left);
            left.forEach(Runnable::run);
        }

        System.out.printf("%s: X was %s and %s; the pool terminated with %d queued%n",
                run, accepted ? "accepted" : "refused",
                x.isDone() ? "ran" : "never ran", queue.size());
        return accepted && !x.isDone();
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
        if (losesTask(Run.CONTROL)) {
            finish(1, "control failed");
        } else if (!losesTask(Run.RACE)) {
            finish(10, "not reproduced on this version");
        } else if (losesTask(Run.WORKAROUND_WAIT) || losesTask(Run.WORKAROUND_DRAIN)) {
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
