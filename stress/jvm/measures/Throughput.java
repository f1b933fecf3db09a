// Calls of execute per second, with empty tasks from two submitters, for the patches' comparison.
//
// The argument is the seconds for each workload. It prints a name, a tab and a rate for each.

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.apache.tomcat.util.threads.TaskQueue;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;

final class Throughput {
    private static final int CALLS = 50_000;

    public static void main(String[] args) throws InterruptedException {
        long nanos = (long) (Double.parseDouble(args[0]) * 1e9);
        measure("JDK, 2 fixed threads", nanos, () -> Executors.newFixedThreadPool(2));
        measure("JDK, queue of 1 that overflows, discard", nanos,
                () -> new java.util.concurrent.ThreadPoolExecutor(1, 2, 60, SECONDS,
                        new ArrayBlockingQueue<>(1),
                        new java.util.concurrent.ThreadPoolExecutor.DiscardPolicy()));
        measure("Tomcat, 2 fixed threads", nanos, () -> tomcat(2, 2));
        measure("Tomcat, core 1 and max 8", nanos, () -> tomcat(1, 8));
    }

    private static ExecutorService tomcat(int core, int max) {
        var queue = new TaskQueue();
        var pool = new ThreadPoolExecutor(core, max, 60, SECONDS, queue);
        queue.setParent(pool);
        return pool;
    }

    private static void measure(String name, long nanos, Supplier<ExecutorService> pools)
            throws InterruptedException {
        rate(nanos / 2, pools); // To warm up.
        System.out.println(name + '\t' + rate(nanos / 2, pools));
    }

    /** Each round drains its pool, so that a backlog is not taken for work done. */
    private static long rate(long nanos, Supplier<ExecutorService> pools)
            throws InterruptedException {
        var calls = new LongAdder();
        long start = System.nanoTime();
        while (System.nanoTime() - start < nanos) {
            ExecutorService pool = pools.get();
            Runnable submitter = () -> {
                for (int i = 0; i < CALLS; i++) {
                    pool.execute(() -> { });
                }
                calls.add(CALLS);
            };
            var other = new Thread(submitter);
            other.start();
            submitter.run();
            other.join();
            pool.shutdown();
            pool.awaitTermination(1000, SECONDS);
        }
        return (long) (calls.sum() * 1e9 / (System.nanoTime() - start));
    }
}
