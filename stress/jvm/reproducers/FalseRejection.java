// false-rejection: when two submitters race for Tomcat's last thread, the loser's task goes to the
// rejection handler although the queue is unbounded. Only a handler that throws is corrected.
//
//     java -cp /usr/share/java/tomcat10-util.jar FalseRejection.java
//
// Pause: the submitter, in an override of TaskQueue.offer, after super.offer has declined.
// Control: the other submitter goes first.
// Workaround: the pool keeps a handler that throws, and the caller applies the policy.
// Exit status: 0 reproduced, 10 not reproduced on this version, 1 anything else went wrong.

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.tomcat.util.threads.TaskQueue;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;

public class FalseRejection {
    enum Run { CONTROL, RACE, WORKAROUND }

    static boolean rejects(ThreadPoolExecutor.RejectedExecutionHandler policy, Run run)
            throws Exception {
        var afterOffer = new AtomicReference<Runnable>();
        var queue = new TaskQueue() {
            @Override
            public boolean offer(Runnable task) {
                boolean queued = super.offer(task);
                reach(afterOffer);
                return queued;
            }
        };
        var pool = new ThreadPoolExecutor(1, 2, 60, SECONDS, queue);
        queue.setParent(pool);
        if (run != Run.WORKAROUND) {
            pool.setRejectedExecutionHandler(policy);
        }

        var busy = new CompletableFuture<Void>();
        var release = new CompletableFuture<Void>();
        pool.execute(() -> {
            busy.complete(null);
            release.join();
        });
        busy.join();

        var older = new FutureTask<>(Thread::currentThread);
        var x = new FutureTask<>(Thread::currentThread);
        Runnable otherSubmitter = () -> {
            pool.execute(release::join); // Takes the last thread.
            pool.execute(older);
        };
        if (run != Run.CONTROL) {
            afterOffer.set(otherSubmitter);
        } else {
            otherSubmitter.run();
        }
        try {
            pool.execute(x);
        } catch (RejectedExecutionException refusal) {
            policy.rejectedExecution(x, pool);
        }
        release.complete(null);
        pool.shutdown();
        if (!pool.awaitTermination(60, SECONDS)) {
            throw new IllegalStateException("no termination: " + pool);
        }

        String harm = !x.isDone() ? "X was dropped"
                : !older.isDone() ? "an older task was evicted"
                : x.get() == Thread.currentThread() ? "X ran on its submitter"
                : null;
        System.out.printf("%s: %-20s %s%n", run, policy.getClass().getSimpleName(),
                harm == null ? "every task ran on a worker" : harm + ", with an unbounded queue");
        return harm != null;
    }

    static boolean anyRejects(Run run) throws Exception {
        return rejects(new ThreadPoolExecutor.DiscardPolicy(), run)
                | rejects(new ThreadPoolExecutor.DiscardOldestPolicy(), run)
                | rejects(new ThreadPoolExecutor.CallerRunsPolicy(), run);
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
        if (anyRejects(Run.CONTROL)) {
            finish(1, "control failed");
        } else if (!anyRejects(Run.RACE)) {
            finish(10, "not reproduced on this version");
        } else if (anyRejects(Run.WORKAROUND)) {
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
