// bug-65454: a task is queued for a Tomcat worker that has already timed out, and then waits behind
// a busy worker although the pool is below its maximum. Tomcat has fixed this, so a current release
// shows the fix at work and ends with "not reproduced". StrandedAfterFix.java gets past the fix.
//
//     java -cp /usr/share/java/tomcat10-util.jar Bug65454.java
//
// Pause: the worker, in an override of TaskQueue.poll, after super.poll has timed out.
// Control: the worker leaves before the task is submitted.
// Workaround: a release that has the fix.
// Exit status: 0 reproduced, 10 not reproduced on this version, 1 anything else went wrong.

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.apache.tomcat.util.threads.TaskQueue;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;

public class Bug65454 {
    static boolean strands(boolean race) throws Exception {
        var timedOut = new CompletableFuture<Thread>();
        var mayLeave = new CompletableFuture<Void>();
        var queue = new TaskQueue() {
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
        var pool = new ThreadPoolExecutor(1, 2, 1, MILLISECONDS, queue);
        queue.setParent(pool);

        var busy = new CompletableFuture<Void>();
        var release = new CompletableFuture<Void>();
        pool.execute(() -> {
            busy.complete(null);
            release.join();
        });
        busy.join();
        pool.execute(() -> { });
        Thread w1 = timedOut.join();

        var x = new FutureTask<>(() -> null);
        if (race) {
            pool.execute(x);
        }
        mayLeave.complete(null);
        w1.join();
        if (!race) {
            pool.execute(x);
        }

        // Only the busy worker is left and no call is in progress, so nothing else can start X.
        boolean stranded = pool.getPoolSize() == 1 && !x.isDone();
        if (!stranded) {
            x.get();
        }
        System.out.println((race ? "RACE: " : "CONTROL: ") + (stranded
                ? "X waits behind the busy worker, with 1 thread of a maximum of 2"
                : "X ran on a new thread while the first worker was busy"));
        release.complete(null);
        pool.shutdown();
        return stranded;
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> finish(1, "harness failed: " + e));
        delayedExecutor(90, SECONDS).execute(() -> finish(1, "harness failed: timed out"));
        if (strands(false)) {
            finish(1, "control failed");
        } else if (strands(true)) {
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
