// raise-max: Tomcat's pool is meant to grow to its maximum before it queues, but raising the
// maximum starts no thread for the tasks that are already queued.
//
//     java -cp /usr/share/java/tomcat10-util.jar RaiseMax.java
//
// No race and no pause.
// Control: the maximum is raised before the task is submitted.
// Exit status: 0 reproduced, 10 not reproduced on this version, 1 the control or harness failed.

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.apache.tomcat.util.threads.TaskQueue;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;

public class RaiseMax {
    static boolean strands(boolean raiseLate) throws Exception {
        var queue = new TaskQueue();
        var pool = new ThreadPoolExecutor(1, 1, 60, SECONDS, queue);
        queue.setParent(pool);

        var busy = new CompletableFuture<Void>();
        var release = new CompletableFuture<Void>();
        pool.execute(() -> {
            busy.complete(null);
            release.join();
        });
        busy.join();

        pool.setMaximumPoolSize(raiseLate ? 1 : 8);
        var x = new FutureTask<>(() -> null);
        pool.execute(x);
        pool.setMaximumPoolSize(8);

        // Only the busy worker exists and no call is in progress, so nothing else can start X.
        boolean stranded = pool.getPoolSize() == 1;
        if (!stranded) {
            x.get();
        }
        System.out.println((raiseLate ? "trigger: " : "control: ") + (stranded
                ? "X waits behind the busy worker, with 1 thread of a maximum of 8"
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
