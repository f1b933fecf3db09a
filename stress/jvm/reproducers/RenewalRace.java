// renewal-race: Tomcat's contextStopping saves the core size, sets it to 0 and restores it. A
// second call that overlaps the first saves the temporary 0, and restores that for good.
//
//     java -cp /usr/share/java/tomcat10-util.jar RenewalRace.java
//
// Pauses: both callers, in an override of setCorePoolSize, after super has set it to 0.
// Control: one call after the other.
// Workarounds: the calls are made under one lock; or the core size is set again afterwards.
// Exit status: 0 reproduced, 10 not reproduced on this version, 1 anything else went wrong.

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.tomcat.util.threads.TaskQueue;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;

public class RenewalRace {
    enum Run { CONTROL, RACE, WORKAROUND_LOCK, WORKAROUND_SET }

    static final int CORE = 4;

    static boolean losesCoreSize(Run run) throws Exception {
        Thread first = Thread.currentThread();
        var secondMayStart = new CompletableFuture<Void>();
        var secondHasSaved = new CompletableFuture<Void>();
        var firstHasReturned = new CompletableFuture<Void>();
        var lock = new ReentrantLock();
        var queue = new TaskQueue();
        var pool = new ThreadPoolExecutor(CORE, 8, 60, SECONDS, queue) {
            @Override
            public void setCorePoolSize(int size) {
                super.setCorePoolSize(size);
                if (Thread.currentThread() != first) {
                    secondHasSaved.complete(null);
                    firstHasReturned.join();
                } else if (run != Run.CONTROL && size == 0) {
                    secondMayStart.complete(null);
                    // The limit is reached only on a version that makes the second call wait.
                    secondHasSaved.completeOnTimeout(null, 30, SECONDS);
                    while (!secondHasSaved.isDone() && !lock.hasQueuedThreads()) {
                        Thread.yield();
                    }
                }
            }
        };
        queue.setParent(pool);

        Runnable call = run != Run.WORKAROUND_LOCK ? pool::contextStopping : () -> {
            lock.lock();
            try {
                pool.contextStopping();
            } finally {
                lock.unlock();
            }
        };
        var second = secondMayStart.thenRunAsync(call);
        call.run();
        firstHasReturned.complete(null);
        secondMayStart.complete(null);
        second.join();
        if (run == Run.WORKAROUND_SET) {
            pool.setCorePoolSize(CORE);
        }

        int core = pool.getCorePoolSize();
        System.out.printf("%s: the core size was %d, and after both calls is %d%n",
                run, CORE, core);
        pool.shutdown();
        return core != CORE;
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> finish(1, "harness failed: " + e));
        delayedExecutor(90, SECONDS).execute(() -> finish(1, "harness failed: timed out"));
        if (losesCoreSize(Run.CONTROL)) {
            finish(1, "control failed");
        } else if (!losesCoreSize(Run.RACE)) {
            finish(10, "not reproduced on this version");
        } else if (losesCoreSize(Run.WORKAROUND_LOCK) || losesCoreSize(Run.WORKAROUND_SET)) {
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
