// force-no-worker: Tomcat's TaskQueue.force enqueues without checking that a worker is left. With a
// core size of 0 the task can be left with no thread, and a later shutdown never terminates.
//
//     java -cp /usr/share/java/tomcat10-util.jar ForceNoWorker.java
//
// Pauses, all in overrides that call super: the worker, after poll has timed out; the submitter,
// after offer and again before force.
// Control: the worker goes on just after the enqueue.
// Workaround: one core thread besides, which is busy until X has been queued.
// Exit status: 0 reproduced, 10 not reproduced on this version, 1 anything else went wrong.

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.tomcat.util.threads.TaskQueue;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;

public class ForceNoWorker {
    enum Run { CONTROL, RACE, WORKAROUND }

    static boolean losesTask(Run run) throws Exception {
        var afterOffer = new AtomicReference<Runnable>();
        var beforeForce = new AtomicReference<Runnable>();
        var timedOut = new CompletableFuture<Thread>();
        var mayLeave = new CompletableFuture<Void>();
        var queue = new TaskQueue() {
            @Override
            public boolean offer(Runnable task) {
                boolean queued = super.offer(task);
                reach(afterOffer);
                return queued;
            }

            @Override
            public boolean force(Runnable task) {
                reach(beforeForce);
                return super.force(task);
            }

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
        int core = run == Run.WORKAROUND ? 1 : 0;
        var pool = new ThreadPoolExecutor(core, core + 1, 1, MILLISECONDS, queue);
        queue.setParent(pool);

        var release = new CompletableFuture<Void>();
        if (core > 0) {
            var busy = new CompletableFuture<Void>();
            pool.execute(() -> {
                busy.complete(null);
                release.join();
            });
            busy.join();
        }

        Runnable retireWorker = () -> {
            mayLeave.complete(null);
            while (timedOut.join().isAlive()) {
                Thread.yield();
            }
        };
        afterOffer.set(() -> pool.execute(() -> { })); // Takes the last thread.
        if (run != Run.CONTROL) {
            beforeForce.set(retireWorker);
        }
        var x = new FutureTask<>(() -> null);
        pool.execute(x);
        if (beforeForce.get() != null) {
            throw new IllegalStateException("this version never calls force");
        }
        retireWorker.run();
        release.complete(null);
        pool.shutdown();

        // Every call has returned, so if there is no worker now there will never be one.
        boolean lost = pool.getPoolSize() == 0 && !x.isDone();
        if (!lost && !pool.awaitTermination(60, SECONDS)) {
            throw new IllegalStateException("no termination: " + pool);
        }
        System.out.printf("%s: X was accepted and %s; %d threads, %d queued, terminated: %b%n",
                run, lost ? "never ran" : "ran",
                pool.getPoolSize(), queue.size(), pool.isTerminated());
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
        if (losesTask(Run.CONTROL)) {
            finish(1, "control failed");
        } else if (!losesTask(Run.RACE)) {
            finish(10, "not reproduced on this version");
        } else if (losesTask(Run.WORKAROUND)) {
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
