// stranded-after-fix: Tomcat decides to queue a task, a worker times out and leaves because the
// queue is still empty, and then the task is queued. It waits behind a busy worker although the
// pool is below its maximum. Each of the three ways to that decision is shown.
//
//     java -cp /usr/share/java/tomcat10-util.jar StrandedAfterFix.java
//
// Pauses, all in overrides that call super: the worker, after poll has timed out; the submitter,
// after getPoolSizeNoLock, or after offer and again before force.
// Control: the worker leaves just after the enqueue, which the fix for bug 65454 covers.
// Workaround: the core size equals the maximum.
// Exit status: 0 reproduced, 10 not reproduced on this version, 1 anything else went wrong.

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.tomcat.util.threads.TaskQueue;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;

public class StrandedAfterFix {
    enum Run { CONTROL, RACE, WORKAROUND }

    /** Why X is queued, a maximum that leads there, and the last step before the enqueue. */
    record Way(String reason, int max, String lastStep) { }

    static final List<Way> WAYS = List.of(
            new Way("submitted <= poolSize", 200, "size read 2"),
            new Way("poolSize == max", 2, "size read 1"),
            new Way("force", 2, "force"));

    /** What another thread does while the submitter stands at a named step. Each is used once. */
    static final Map<String, Runnable> pauses = new ConcurrentHashMap<>();

    static void reach(String step) {
        Runnable meanwhile = pauses.remove(step);
        if (meanwhile != null) {
            CompletableFuture.runAsync(meanwhile).join();
        }
    }

    static boolean strands(Way way, Run run) throws Exception {
        var timedOut = new CompletableFuture<Thread>();
        var mayLeave = new CompletableFuture<Void>();
        var queue = new TaskQueue() {
            @Override
            public boolean offer(Runnable task) {
                boolean queued = super.offer(task);
                reach("offer");
                return queued;
            }

            @Override
            public boolean force(Runnable task) {
                reach("force");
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
        var sizeReads = new AtomicInteger();
        int core = run == Run.WORKAROUND ? way.max() : 1;
        var pool = new ThreadPoolExecutor(core, way.max(), 1, MILLISECONDS, queue) {
            @Override
            protected int getPoolSizeNoLock() {
                int size = super.getPoolSizeNoLock();
                reach("size read " + sizeReads.incrementAndGet());
                return size;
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

        Runnable addWorker = () -> {
            pool.execute(() -> { });
            if (run == Run.WORKAROUND) {
                timedOut.completeOnTimeout(null, 200, MILLISECONDS); // 200 keep-alives.
            }
            timedOut.join();
        };
        Runnable retireWorker = () -> {
            mayLeave.complete(null);
            while (timedOut.join() != null && timedOut.join().isAlive()) {
                Thread.yield();
            }
        };
        if (way.lastStep().equals("force")) {
            pauses.put("offer", addWorker); // Takes the thread that offer meant for X.
        } else {
            addWorker.run();
        }
        if (run != Run.CONTROL) {
            pauses.put(way.lastStep(), retireWorker);
        }
        var x = new FutureTask<>(() -> null);
        sizeReads.set(0);
        pool.execute(x);
        if (!pauses.isEmpty() && run != Run.WORKAROUND) {
            throw new IllegalStateException("this version never reaches " + pauses.keySet());
        }
        pauses.clear();
        retireWorker.run();

        // Only the busy worker is left and no call is in progress, so nothing else can start X.
        boolean stranded = pool.getPoolSize() == 1 && !x.isDone();
        if (!stranded) {
            x.get();
        }
        System.out.printf("%s: %-22s %s%n", run, way.reason(), stranded
                ? "X waits behind the busy worker, with 1 thread of a maximum of " + way.max()
                : "X ran on another thread");
        release.complete(null);
        pool.shutdown();
        return stranded;
    }

    static boolean anyStrands(Run run) throws Exception {
        boolean any = false;
        for (Way way : WAYS) {
            any |= strands(way, run);
        }
        return any;
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> finish(1, "harness failed: " + e));
        delayedExecutor(90, SECONDS).execute(() -> finish(1, "harness failed: timed out"));
        if (anyStrands(Run.CONTROL)) {
            finish(1, "control failed");
        } else if (!anyStrands(Run.RACE)) {
            finish(10, "not reproduced on this version");
        } else if (anyStrands(Run.WORKAROUND)) {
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
