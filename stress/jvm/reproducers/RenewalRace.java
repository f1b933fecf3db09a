// renewal-race: Tomcat's contextStopping saves the core size, sets it to 0 and restores it. A
// second call that overlaps the first saves the temporary 0, and restores that for good.
//
//     java -cp /usr/share/java/tomcat10-util.jar RenewalRace.java
//
// Pauses: both callers, in an override of setCorePoolSize, after super has set it to 0.
// Control: one call after the other.
// Exit status: 0 reproduced, 10 not reproduced on this version, 1 the control or harness failed.

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CompletableFuture;
import org.apache.tomcat.util.threads.TaskQueue;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;

public class RenewalRace {
    static final int CORE = 4;

    static boolean losesCoreSize(boolean race) throws Exception {
        Thread first = Thread.currentThread();
        var secondMayStart = new CompletableFuture<Void>();
        var secondHasSaved = new CompletableFuture<Void>();
        var firstHasReturned = new CompletableFuture<Void>();
        var queue = new TaskQueue();
        var pool = new ThreadPoolExecutor(CORE, 8, 60, SECONDS, queue) {
            @Override
            public void setCorePoolSize(int size) {
                super.setCorePoolSize(size);
                if (Thread.currentThread() != first) {
                    secondHasSaved.complete(null);
                    firstHasReturned.join();
                } else if (race && size == 0) {
                    secondMayStart.complete(null);
                    // The limit is reached only on a version that makes the second call wait.
                    secondHasSaved.completeOnTimeout(null, 30, SECONDS).join();
                }
            }
        };
        queue.setParent(pool);

        var second = secondMayStart.thenRunAsync(pool::contextStopping);
        pool.contextStopping();
        firstHasReturned.complete(null);
        secondMayStart.complete(null);
        second.join();

        int core = pool.getCorePoolSize();
        System.out.printf("%-8s the core size was %d, and after both calls is %d%n",
                race ? "race:" : "control:", CORE, core);
        pool.shutdown();
        return core != CORE;
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> finish(1, "harness failed: " + e));
        delayedExecutor(90, SECONDS).execute(() -> finish(1, "harness failed: timed out"));
        if (losesCoreSize(false)) {
            finish(1, "control failed");
        } else if (losesCoreSize(true)) {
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
