// raise-core: a submitter finds a JDK pool at its core size, the core size is raised while the
// queue is still empty, and then the task is queued. Neither call starts a thread for it.
//
//     java RaiseCore.java
//
// Pause: the submitter, in an override of the queue's offer, before super.offer.
// Control: the core size is raised just after the enqueue.
// Workaround: prestartAllCoreThreads follows the setter.
// Exit status: 0 reproduced, 10 not reproduced on this version, 1 anything else went wrong.

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicReference;

public class RaiseCore {
    enum Run { CONTROL, RACE, WORKAROUND }

    static boolean stalls(Run run) throws Exception {
        var beforeOffer = new AtomicReference<Runnable>();
        var queue = new LinkedBlockingQueue<Runnable>() {
            @Override
            public boolean offer(Runnable task) {
                reach(beforeOffer);
                return super.offer(task);
            }
        };
        var pool = new ThreadPoolExecutor(1, 2, 60, SECONDS, queue);
        var release = new CompletableFuture<Void>();
        pool.execute(release::join);

        Runnable raise = () -> {
            pool.setCorePoolSize(2);
            if (run == Run.WORKAROUND) {
                pool.prestartAllCoreThreads();
            }
        };
        if (run != Run.CONTROL) {
            beforeOffer.set(raise);
        }
        var x = new FutureTask<>(() -> null);
        pool.execute(x);
        if (run == Run.CONTROL) {
            raise.run();
        }

        // Only the busy worker exists and no call is in progress, so nothing else can start X.
        boolean stranded = pool.getPoolSize() == 1;
        if (!stranded) {
            x.get();
        }
        System.out.println(run + ": " + (stranded
                ? "X waits behind the busy worker, with 1 thread of a core size of 2"
                : "X ran on a new thread while the first worker was busy"));
        release.complete(null);
        pool.shutdown();
        return stranded;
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
