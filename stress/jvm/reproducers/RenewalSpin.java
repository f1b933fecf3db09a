// renewal-spin: a Tomcat thread that is due for renewal polls for one keep-alive where it would
// have waited for ever. With a keep-alive of 0 it spins, until its turn to end comes.
//
//     java -cp /usr/share/java/tomcat10-util.jar:/usr/share/java/tomcat10-juli.jar RenewalSpin.java
//
// No race and no pause. An override of TaskQueue.poll counts its calls, and calls super.
// Control: a keep-alive of an hour.
// Workaround: a keep-alive of a millisecond.
// Exit status: 0 reproduced, 10 not reproduced on this version, 1 anything else went wrong.

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.tomcat.util.threads.TaskQueue;
import org.apache.tomcat.util.threads.TaskThreadFactory;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;

public class RenewalSpin {
    static final int MANY = 10_000;

    static boolean spins(String run, long keepAliveMillis) throws Exception {
        var polls = new CountDownLatch(MANY);
        var queue = new TaskQueue() {
            @Override
            public Runnable poll(long time, TimeUnit unit) throws InterruptedException {
                polls.countDown();
                return super.poll(time, unit);
            }
        };
        var factory = new TaskThreadFactory("worker-", true, Thread.NORM_PRIORITY);
        var pool = new ThreadPoolExecutor(2, 2, 1, HOURS, queue, factory);
        queue.setParent(pool);
        pool.setThreadRenewalDelay(HOURS.toMillis(1)); // The second thread's wait for its turn.

        Thread.sleep(20); // Tomcat tells old threads from new by the millisecond.
        pool.contextStopping();
        pool.setKeepAliveTime(keepAliveMillis, MILLISECONDS);

        // Polls that each wait a millisecond cannot be as many in this time.
        boolean spun = polls.await(keepAliveMillis == 0 ? 10 : 1, SECONDS);
        System.out.printf("%s: keep-alive %d ms, the idle pool has polled its queue %s %d times%n",
                run, keepAliveMillis, spun ? "at least" : "fewer than", MANY);
        pool.shutdownNow();
        return spun;
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> finish(1, "harness failed: " + e));
        delayedExecutor(90, SECONDS).execute(() -> finish(1, "harness failed: timed out"));
        if (spins("CONTROL", HOURS.toMillis(1))) {
            finish(1, "control failed");
        } else if (!spins("TRIGGER", 0)) {
            finish(10, "not reproduced on this version");
        } else if (spins("WORKAROUND", 1)) {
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
