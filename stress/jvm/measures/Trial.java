// What one trial of Rates needs: callers that start together, and a way to tell that a task is
// stuck. Nothing here runs inside a call of the pool, except a thread factory that does not wait.

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.tomcat.util.threads.TaskThread;

final class Trial implements ThreadFactory, AutoCloseable {
    static final Runnable NOTHING = () -> { };

    private static final ExecutorService CALLERS = Executors.newCachedThreadPool();
    private static final long SPIN_NANOS = 100_000;
    private static final long PATIENCE_NANOS = 30_000_000_000L;

    final List<Thread> threads = new CopyOnWriteArrayList<>();
    final CompletableFuture<Void> release = new CompletableFuture<>();
    final Runnable hold = release::join;
    private ExecutorService pool;

    @Override
    public Thread newThread(Runnable worker) {
        var thread = new TaskThread(null, worker, "worker");
        threads.add(thread);
        return thread;
    }

    /** The pool is stopped when the trial ends. */
    <P extends ExecutorService> P on(P made) {
        pool = made;
        return made;
    }

    /** Returns once a worker is busy until {@code release}. */
    void occupyWorker() {
        var busy = new Semaphore(0);
        pool.execute(() -> {
            busy.release();
            hold.run();
        });
        busy.acquireUninterruptibly();
    }

    boolean accepts(Runnable task) {
        try {
            pool.execute(task);
            return true;
        } catch (RejectedExecutionException refusal) {
            return false;
        }
    }

    /** Each call starts on a thread of its own, at a random moment of the same {@code nanos}. */
    static void together(long nanos, Runnable... calls) {
        var arrived = new AtomicInteger();
        var ends = new CompletableFuture<?>[calls.length];
        for (int i = 0; i < calls.length; i++) {
            Runnable call = calls[i];
            ends[i] = CompletableFuture.runAsync(() -> {
                arrived.incrementAndGet();
                await(() -> arrived.get() == calls.length);
                spin(random(nanos));
                call.run();
            }, i + 1 < calls.length ? CALLERS : Runnable::run);
        }
        CompletableFuture.allOf(ends).join();
    }

    /** Whether the task has not run when only the busy threads are left. No call is in progress. */
    boolean strands(Future<?> task, int busy) {
        await(() -> task.isDone() || livingThreads() <= busy);
        return !task.isDone();
    }

    /** By index, so that the replacement which a thread has made before it ends is counted. */
    int livingThreads() {
        int living = 0;
        for (int i = 0; i < threads.size(); i++) {
            living += threads.get(i).isAlive() ? 1 : 0;
        }
        return living;
    }

    static void await(BooleanSupplier condition) {
        for (long start = System.nanoTime(); !condition.getAsBoolean(); ) {
            long waited = System.nanoTime() - start;
            if (waited > PATIENCE_NANOS) {
                throw new IllegalStateException("a trial does not end");
            } else if (waited > SPIN_NANOS) {
                LockSupport.parkNanos(1);
            }
        }
    }

    static long random(long limit) {
        return ThreadLocalRandom.current().nextLong(limit);
    }

    static void spin(long nanos) {
        for (long start = System.nanoTime(); System.nanoTime() - start < nanos; ) {
            Thread.onSpinWait();
        }
    }

    @Override
    public void close() {
        release.complete(null);
        pool.shutdownNow();
        await(() -> livingThreads() == 0);
    }
}
