// How often each finding shows with no forced delay. No class of the pool is extended, and no
// thread is paused in one. A trial makes a new pool and aims its calls at the window, once.
//
// The argument is the seconds for each race, idle and again loaded. It prints rows of Markdown.

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import org.apache.tomcat.util.threads.TaskQueue;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;

final class Rates {
    interface Test {
        boolean shows(Trial trial) throws Exception;
    }

    record Row(String finding, String pool, int mostTrials, Test test) { }

    private static final int RACE = Integer.MAX_VALUE;
    private static final int NO_RACE = 20;
    private static final int UNBOUNDED = Integer.MAX_VALUE;
    private static final long LONG = HOURS.toNanos(1);
    private static final long SHORT = 50_000;

    private static final List<Row> ROWS = List.of(
            new Row("shutdown-backout", "JDK", RACE, Rates::shutdownBackout),
            new Row("false-rejection", "Tomcat", RACE, Rates::falseRejection),
            new Row("force-no-worker", "Tomcat", RACE, Rates::forceNoWorker),
            new Row("force-after-shutdown", "Tomcat", RACE, Rates::forceAfterShutdown),
            new Row("run-twice", "Tomcat", RACE, Rates::runTwice),
            new Row("throws-yet-runs", "JDK", NO_RACE, Rates::throwsYetRuns),
            new Row("evict-after-shutdown", "JDK", RACE, Rates::evictAfterShutdown),
            new Row("submitted-drift", "Tomcat", NO_RACE, Rates::submittedDrift),
            new Row("renewal-race", "Tomcat", RACE, Rates::renewalRace),
            new Row("setter-race", "JDK", RACE, Rates::jdkSetterRace),
            new Row("setter-race", "Tomcat", RACE, Rates::tomcatSetterRace),
            new Row("stranded-after-fix", "Tomcat", RACE, Rates::strandedAfterFix),
            new Row("raise-max", "Tomcat", NO_RACE, Rates::raiseMax),
            new Row("raise-core", "JDK", RACE, Rates::raiseCore),
            new Row("below-core-stall", "JDK", RACE, Rates::belowCoreStall),
            new Row("two-core-raises", "JDK", RACE, Rates::twoCoreRaises),
            new Row("renewal-spin", "Tomcat", NO_RACE, Rates::renewalSpin),
            new Row("shrink-vs-submit", "JDK", RACE, Rates::shrinkVsSubmit),
            new Row("bug-65454", "Tomcat without its fix", RACE, Rates::strandedAfterFix));

    /** Further arguments name the findings to measure. */
    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        long nanos = (long) (Double.parseDouble(args[0]) * 1e9);
        for (Row row : ROWS) {
            if (args.length == 1 ? !row.finding().equals("bug-65454")
                    : List.of(args).contains(row.finding())) {
                System.out.printf("| `%s` | %s | %s | %s |%n", row.finding(), row.pool(),
                        measure(row, nanos, 0),
                        measure(row, nanos, 2 * Runtime.getRuntime().availableProcessors()));
            }
        }
        System.exit(0);
    }

    private static String measure(Row row, long nanos, int spinners) throws Exception {
        var over = new AtomicBoolean();
        for (int i = 0; i < spinners; i++) {
            new Thread(() -> {
                while (!over.get()) {
                    Trial.spin(SHORT);
                }
            }).start();
        }
        int trials = 0;
        int hits = 0;
        long end = System.nanoTime() + nanos;
        for (; trials < row.mostTrials() && System.nanoTime() - end < 0; trials++) {
            try (var trial = new Trial()) {
                hits += row.test().shows(trial) ? 1 : 0;
            }
        }
        over.set(true);
        return String.format(Locale.ROOT, "%,d of %,d", hits, trials);
    }

    private static java.util.concurrent.ThreadPoolExecutor jdk(
            Trial trial, int core, int max, long keepAlive, BlockingQueue<Runnable> queue) {
        return trial.on(new java.util.concurrent.ThreadPoolExecutor(
                core, max, keepAlive, NANOSECONDS, queue, trial));
    }

    private static ThreadPoolExecutor tomcat(
            Trial trial, int core, int max, long keepAlive, int capacity) {
        var queue = new TaskQueue(capacity);
        var pool = new ThreadPoolExecutor(core, max, keepAlive, NANOSECONDS, queue, trial);
        queue.setParent(pool);
        return trial.on(pool);
    }

    private static FutureTask<?> task() {
        return new FutureTask<>(() -> null);
    }

    private static boolean shutdownBackout(Trial trial) {
        var pool = jdk(trial, 1, 1, 0, new LinkedBlockingQueue<>());
        var x = task();
        Trial.together(2_000, () -> trial.accepts(Trial.NOTHING), () -> {
            pool.execute(x);
            pool.shutdown();
        });
        return trial.strands(x, 0);
    }

    private static boolean falseRejection(Trial trial) {
        var pool = tomcat(trial, 1, 2, LONG, UNBOUNDED);
        var rejected = new AtomicBoolean();
        pool.setRejectedExecutionHandler((task, executor) -> rejected.set(true));
        trial.occupyWorker();
        Trial.together(2_000, () -> pool.execute(trial.hold), () -> pool.execute(trial.hold));
        return rejected.get();
    }

    private static boolean runTwice(Trial trial) throws InterruptedException {
        var pool = tomcat(trial, 1, 2, LONG, UNBOUNDED);
        pool.setRejectedExecutionHandler(new ThreadPoolExecutor.CallerRunsPolicy());
        trial.occupyWorker();
        var runs = new AtomicInteger();
        Runnable x = () -> {
            runs.incrementAndGet();
            if (!trial.threads.contains(Thread.currentThread())) {
                throw new RejectedExecutionException("by some other executor");
            }
        };
        Trial.together(2_000, () -> trial.accepts(x), () -> trial.accepts(x));
        trial.release.complete(null);
        pool.shutdown();
        return pool.awaitTermination(1, HOURS) && runs.get() > 2;
    }

    private static boolean forceNoWorker(Trial trial) {
        var pool = tomcat(trial, 0, 1, 1, UNBOUNDED);
        var x = task();
        var y = task();
        Trial.together(2_000, () -> pool.execute(x), () -> pool.execute(y));
        return trial.strands(x, 0) || trial.strands(y, 0);
    }

    /** Two callers overfill the queue until a third shuts the pool down. */
    private static void floodAndShutDown(Trial trial, ExecutorService pool) {
        Runnable flood = () -> {
            while (!pool.isShutdown()) {
                trial.accepts(Trial.NOTHING);
            }
        };
        Trial.together(2_000, flood, flood, () -> {
            LockSupport.parkNanos(Trial.random(4 * SHORT));
            pool.shutdown();
        });
    }

    private static boolean forceAfterShutdown(Trial trial) {
        var pool = tomcat(trial, 1, 1, LONG, 1);
        floodAndShutDown(trial, pool);
        Trial.await(() -> trial.livingThreads() == 0);
        return !pool.getQueue().isEmpty();
    }

    private static boolean evictAfterShutdown(Trial trial) throws InterruptedException {
        var pool = jdk(trial, 1, 1, LONG, new ArrayBlockingQueue<>(1));
        pool.setRejectedExecutionHandler(
                new java.util.concurrent.ThreadPoolExecutor.DiscardOldestPolicy());
        pool.prestartCoreThread();
        floodAndShutDown(trial, pool);
        Thread worker = trial.threads.get(0);
        BooleanSupplier asleep = () -> pool.getQueue().isEmpty() && !worker.isInterrupted()
                && worker.getState() == Thread.State.WAITING
                && LockSupport.getBlocker(worker) instanceof Condition;
        Trial.await(() -> !worker.isAlive() || asleep.getAsBoolean());
        return !pool.awaitTermination(50, MILLISECONDS) && asleep.getAsBoolean();
    }

    /** One worker is busy, and a task comes at about the time when the other times out. */
    private static boolean strandsAtTimeOut(Trial trial, ExecutorService pool) {
        trial.occupyWorker();
        var first = pool.submit(Trial.NOTHING);
        Trial.await(first::isDone);
        LockSupport.parkNanos(Trial.random(SHORT));
        Trial.spin(Trial.random(SHORT));
        return trial.strands(pool.submit(Trial.NOTHING), 1);
    }

    private static boolean strandedAfterFix(Trial trial) {
        return strandsAtTimeOut(trial, tomcat(trial, 1, 2, SHORT, UNBOUNDED));
    }

    private static boolean belowCoreStall(Trial trial) {
        var pool = jdk(trial, 2, 2, SHORT, new LinkedBlockingQueue<>());
        pool.allowCoreThreadTimeOut(true);
        return strandsAtTimeOut(trial, pool);
    }

    private static boolean bothSettersSucceed(IntConsumer setCore, IntConsumer setMax) {
        var successes = new AtomicInteger();
        Trial.together(200, () -> set(setCore, 5, successes), () -> set(setMax, 3, successes));
        return successes.get() == 2;
    }

    private static void set(IntConsumer setter, int size, AtomicInteger successes) {
        try {
            setter.accept(size);
            successes.incrementAndGet();
        } catch (IllegalArgumentException refusal) {
            // The right answer to the later of the two calls.
        }
    }

    private static boolean jdkSetterRace(Trial trial) {
        var pool = jdk(trial, 0, 10, LONG, new LinkedBlockingQueue<>());
        return bothSettersSucceed(pool::setCorePoolSize, pool::setMaximumPoolSize);
    }

    private static boolean tomcatSetterRace(Trial trial) {
        var pool = tomcat(trial, 0, 10, LONG, UNBOUNDED);
        return bothSettersSucceed(pool::setCorePoolSize, pool::setMaximumPoolSize);
    }

    private static boolean renewalRace(Trial trial) {
        var pool = tomcat(trial, 1, 2, LONG, UNBOUNDED);
        Trial.together(2_000, pool::contextStopping, pool::contextStopping);
        return pool.getCorePoolSize() == 0;
    }

    private static boolean raiseCore(Trial trial) {
        var pool = jdk(trial, 1, 2, LONG, new LinkedBlockingQueue<>());
        trial.occupyWorker();
        var x = task();
        Trial.together(1_000, () -> pool.execute(x), () -> pool.setCorePoolSize(2));
        return trial.strands(x, 1);
    }

    private static boolean twoCoreRaises(Trial trial) {
        var pool = jdk(trial, 1, 4, LONG, new LinkedBlockingQueue<>());
        for (int i = 0; i < 4; i++) {
            pool.execute(trial.hold);
        }
        Trial.together(1_000, () -> pool.setCorePoolSize(2), () -> pool.setCorePoolSize(4));
        return pool.getPoolSize() < pool.getCorePoolSize();
    }

    private static boolean shrinkVsSubmit(Trial trial) {
        var pool = jdk(trial, 0, 2, 0, new SynchronousQueue<>());
        trial.occupyWorker();
        var refused = new AtomicBoolean();
        Trial.together(SHORT, () -> refused.set(!trial.accepts(Trial.NOTHING)), () -> {
            trial.release.complete(null);
            Trial.await(() -> pool.getPoolSize() == 0 || !trial.threads.get(0).isAlive());
            pool.setMaximumPoolSize(1);
        });
        return refused.get();
    }

    private static boolean submittedDrift(Trial trial) {
        var pool = tomcat(trial, 1, 1, LONG, UNBOUNDED);
        trial.occupyWorker();
        pool.execute(Trial.NOTHING);
        return pool.remove(Trial.NOTHING) && pool.getSubmittedCount() > 1;
    }

    private static boolean raiseMax(Trial trial) {
        var pool = tomcat(trial, 1, 1, LONG, UNBOUNDED);
        trial.occupyWorker();
        var x = pool.submit(Trial.NOTHING);
        pool.setMaximumPoolSize(2);
        return trial.strands(x, 1);
    }

    private static boolean throwsYetRuns(Trial trial) {
        var pool = jdk(trial, 0, 1, SHORT, new LinkedBlockingQueue<>());
        pool.setThreadFactory(worker -> new Thread(null, worker, "too large", 1L << 60));
        var x = task();
        try {
            pool.execute(x);
            return false;
        } catch (OutOfMemoryError noThread) {
            pool.setThreadFactory(trial);
            pool.execute(Trial.NOTHING);
            return !trial.strands(x, 0);
        }
    }

    /** A thread that waits uses far less than 5 ms of CPU time. */
    private static boolean renewalSpin(Trial trial) throws InterruptedException {
        var pool = tomcat(trial, 2, 2, LONG, UNBOUNDED);
        pool.setThreadRenewalDelay(HOURS.toMillis(1));
        Thread.sleep(2); // Tomcat tells old threads from new by the millisecond.
        pool.contextStopping();
        pool.setKeepAliveTime(0, HOURS);
        Thread.sleep(100);
        var meter = ManagementFactory.getThreadMXBean();
        @SuppressWarnings("deprecation") // JDK 17 has no threadId.
        long most = trial.threads.stream().mapToLong(t -> meter.getThreadCpuTime(t.getId()))
                .max().orElseThrow();
        return most > MILLISECONDS.toNanos(5);
    }
}
