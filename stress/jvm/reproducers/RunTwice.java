// run-twice: under caller-runs, Tomcat's execute takes a RejectedExecutionException thrown by the
// task for the pool's own refusal, and queues the task that has just run. With an unbounded queue
// this takes the race of FalseRejection.java. With a bounded queue it takes no race, only that the
// full queue gains a free place while the task runs.
//
//     java -cp /usr/share/java/tomcat10-util.jar RunTwice.java
//
// Pause: the submitter, after super.offer has declined; none with the bounded queue.
// Control: the task throws IllegalStateException instead.
// Workarounds: the task is given to submit; or it catches the exception itself.
// Exit status: 0 reproduced, 10 not reproduced on this version, 1 anything else went wrong.

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.tomcat.util.threads.TaskQueue;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;

public class RunTwice {
    enum Run { CONTROL, TRIGGER, WORKAROUND_SUBMIT, WORKAROUND_CATCH }

    static boolean runsTwice(boolean bounded, Run run) throws Exception {
        RuntimeException failure =
                run == Run.CONTROL ? new IllegalStateException() : new RejectedExecutionException();
        var afterOffer = new AtomicReference<Runnable>();
        var queue = new TaskQueue(bounded ? 1 : Integer.MAX_VALUE) {
            @Override
            public boolean offer(Runnable task) {
                boolean queued = super.offer(task);
                reach(afterOffer);
                return queued;
            }
        };
        var pool = new ThreadPoolExecutor(
                1, 2, 60, SECONDS, queue, new ThreadPoolExecutor.CallerRunsPolicy());
        queue.setParent(pool);

        var busy = new CompletableFuture<Void>();
        var release = new CompletableFuture<Void>();
        pool.execute(() -> {
            busy.complete(null);
            release.join();
        });
        busy.join();

        Runnable takeLastThread = () -> pool.execute(release::join);
        if (bounded) {
            takeLastThread.run();
            pool.execute(() -> { }); // Fills the queue.
        } else {
            afterOffer.set(takeLastThread);
        }

        var runs = new AtomicInteger();
        Thread submitter = Thread.currentThread();
        Runnable x = () -> {
            runs.incrementAndGet();
            if (Thread.currentThread() == submitter) {
                release.complete(null);
                while (!queue.isEmpty()) { // X lasts long enough for the workers to catch up.
                    Thread.yield();
                }
                throw failure; // As if X had called some other, saturated executor.
            }
        };
        String ending = "returned normally";
        try {
            switch (run) {
                case WORKAROUND_SUBMIT -> pool.submit(x);
                case WORKAROUND_CATCH -> pool.execute(() -> runCatching(x));
                default -> pool.execute(x);
            }
        } catch (RejectedExecutionException | IllegalStateException thrown) {
            ending = "threw";
        }
        release.complete(null);
        pool.shutdown();
        if (!pool.awaitTermination(60, SECONDS)) {
            throw new IllegalStateException("no termination: " + pool);
        }

        System.out.printf("%s: %-9s queue, %-27s the call %s; runs of X: %d%n",
                run, bounded ? "bounded" : "unbounded", failure.getClass().getSimpleName() + ":",
                ending, runs.get());
        return runs.get() > 1;
    }

    static void runCatching(Runnable task) {
        try {
            task.run();
        } catch (RejectedExecutionException refusal) {
            // The task deals with the other executor's refusal here.
        }
    }

    static boolean anyRunsTwice(Run run) throws Exception {
        return runsTwice(false, run) | runsTwice(true, run);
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
        if (anyRunsTwice(Run.CONTROL)) {
            finish(1, "control failed");
        } else if (!anyRunsTwice(Run.TRIGGER)) {
            finish(10, "not reproduced on this version");
        } else if (anyRunsTwice(Run.WORKAROUND_SUBMIT) || anyRunsTwice(Run.WORKAROUND_CATCH)) {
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
