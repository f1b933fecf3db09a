// raise-max: Tomcat's pool is meant to grow to its maximum before it queues, but raising the
// maximum starts no thread for the tasks that are already queued.
//
//     java -cp /usr/share/java/tomcat10-util.jar RaiseMax.java
//
// No race and no pause.
// Control: the maximum is raised before the task is submitted.
// Workaround: the core size is raised too, and lowered again.
// Exit status: 0 reproduced, 10 not reproduced on this version, 1 anything else went wrong.

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.apache.tomcat.util.threads.TaskQueue;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;

public class RaiseMax {
    enum Run { CONTROL, TRIGGER, WORKAROUND }

    static boolean strands(Run run) throws Exception {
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

        pool.setMaximumPoolSize(run == Run.CONTROL ? 8 : 1);
        var x = new FutureTask<>(() -> null);
        pool.execute(x);
        pool.setMaximumPoolSize(8);
        if (run == Run.WORKAROUND) {
            pool.setCorePoolSize(8);
            pool.setCorePoolSize(1);
        }

        // Only the busy worker exists and no call is in progress, so nothing else can start X.
        boolean stranded = pool.getPoolSize() == 1;
        if (!stranded) {
            x.get();
        }
        System.out.println(run + ": " + (stranded
                ? "X waits behind the busy worker, with 1 thread of a maximum of 8"
                : "X ran on a new thread while the first worker was busy"));
        release.complete(null);
        pool.shutdown();
        return stranded;
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> finish(1, "harness failed: " + e));
        delayedExecutor(90, SECONDS).execute(() -> finish(1, "harness failed: timed out"));
        if (strands(Run.CONTROL)) {
            finish(1, "control failed");
        } else if (!strands(Run.TRIGGER)) {
            finish(10, "not reproduced on this version");
        } else if (strands(Run.WORKAROUND)) {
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
