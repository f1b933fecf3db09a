// renewal-spin: a Tomcat thread that is due for renewal polls for one keep-alive where it would
// have waited for ever. With a keep-alive of 0 it spins, until its turn to end comes.
//
//     java -cp /usr/share/java/tomcat10-util.jar:/usr/share/java/tomcat10-juli.jar RenewalSpin.java
//
// No race and no pause. An override of TaskQueue.poll counts its calls, and calls super.
// Control: a keep-alive of an hour.
// Exit status: 0 reproduced, 10 not reproduced on this version, 1 the control or harness failed.

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.tomcat.util.threads.TaskQueue;
import org.apache.tomcat.util.threads.TaskThreadFactory;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;

public class RenewalSpin {
    static final int MANY = 10_000;

    static boolean spins(boolean noKeepAlive) throws Exception {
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
        pool.setKeepAliveTime(noKeepAlive ? 0 : 1, HOURS);

        boolean spun = polls.await(noKeepAlive ? 30 : 1, SECONDS);
        System.out.printf("%-8s keep-alive %d h: the idle pool has polled its queue %s %d times%n",
                noKeepAlive ? "trigger:" : "control:", pool.getKeepAliveTime(HOURS),
                spun ? "at least" : "fewer than", MANY);
        pool.shutdownNow();
        return spun;
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> finish(1, "harness failed: " + e));
        delayedExecutor(90, SECONDS).execute(() -> finish(1, "harness failed: timed out"));
        if (spins(false)) {
            finish(1, "control failed");
        } else if (spins(true)) {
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
