// The JDK's pool or Tomcat's. They have the same methods, but no common type that declares them.

import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.tomcat.util.threads.TaskQueue;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;

record Pool(ExecutorService executor, BlockingQueue<Runnable> queue) {
    private static final long KEEP_ALIVE_SECONDS = 60;
    private static final long RENEWAL_DELAY_MILLISECONDS = 3_600_000;
    private static final String[] STATES = {"RUNNING", "SHUTDOWN", "STOP", "TIDYING", "TERMINATED"};
    private static final int COUNT_BITS = 29;
    private static final Map<Class<?>, Map<String, Method>> METHODS = new ConcurrentHashMap<>();

    static Pool ofJdk(Plan plan, Stage stage, Player player) {
        RejectedExecutionHandler policy = switch (plan.rejection) {
            case "caller-runs" -> new java.util.concurrent.ThreadPoolExecutor.CallerRunsPolicy();
            case "discard" -> new java.util.concurrent.ThreadPoolExecutor.DiscardPolicy();
            case "discard-oldest" ->
                new java.util.concurrent.ThreadPoolExecutor.DiscardOldestPolicy();
            default -> new java.util.concurrent.ThreadPoolExecutor.AbortPolicy();
        };
        var queue = new Queues(stage, player).forJdk(plan);
        return new Pool(new java.util.concurrent.ThreadPoolExecutor(
                plan.core, plan.max, KEEP_ALIVE_SECONDS, SECONDS, queue, player::newWorker,
                (task, pool) -> player.reject(task, () -> policy.rejectedExecution(task, pool))) {
            @Override
            protected void beforeExecute(Thread worker, Runnable task) {
                super.beforeExecute(worker, task);
                player.before(task);
            }

            @Override
            protected void afterExecute(Runnable task, Throwable thrown) {
                super.afterExecute(task, thrown);
                player.after(task);
            }

            @Override
            protected void terminated() {
                super.terminated();
                player.onTerminated();
            }

            @Override
            public boolean isShutdown() {
                return stage.jostled(super.isShutdown());
            }
        }, queue);
    }

    static Pool ofTomcat(Plan plan, Stage stage, Player player) {
        ThreadPoolExecutor.RejectedExecutionHandler policy = switch (plan.rejection) {
            case "caller-runs" -> new ThreadPoolExecutor.CallerRunsPolicy();
            case "discard" -> new ThreadPoolExecutor.DiscardPolicy();
            case "discard-oldest" -> new ThreadPoolExecutor.DiscardOldestPolicy();
            default -> new ThreadPoolExecutor.AbortPolicy();
        };
        TaskQueue queue = new Queues(stage, player).forTomcat(plan);
        var executor = new ThreadPoolExecutor(
                plan.core, plan.max, KEEP_ALIVE_SECONDS, SECONDS, queue, player::newWorker,
                (task, pool) -> player.reject(task, () -> policy.rejectedExecution(task, pool))) {
            @Override
            protected void beforeExecute(Thread worker, Runnable task) {
                super.beforeExecute(worker, task);
                player.before(task);
            }

            @Override
            protected void afterExecute(Runnable task, Throwable thrown) {
                super.afterExecute(task, thrown);
                player.after(task);
            }

            @Override
            protected void terminated() {
                super.terminated();
                player.onTerminated();
            }

            @Override
            public boolean isShutdown() {
                return stage.jostled(super.isShutdown());
            }

            @Override
            protected int getPoolSizeNoLock() {
                return stage.jostled(super.getPoolSizeNoLock());
            }

            @Override
            public int getCorePoolSize() {
                return stage.jostled(super.getCorePoolSize());
            }

            /** As under the checker, the renewal delay passes with a time-out, and only so. */
            @Override
            protected void stopCurrentThreadIfNeeded() {
                if (Actor.current().isTimingOut) {
                    ((AtomicLong) privateField(this, "lastTimeThreadKilledItself")).set(0);
                }
                super.stopCurrentThreadIfNeeded();
            }
        };
        executor.setThreadRenewalDelay(RENEWAL_DELAY_MILLISECONDS);
        queue.setParent(executor);
        return new Pool(executor, queue);
    }

    /** Calls the public method of that name, and throws what it throws. */
    Object call(String name, Object... arguments) {
        Class<?> type = executor.getClass().getSuperclass();
        Method method = METHODS.computeIfAbsent(type, any -> new ConcurrentHashMap<>())
                .computeIfAbsent(name, any -> Arrays.stream(type.getMethods())
                        .filter(candidate -> candidate.getName().equals(name))
                        .findAny().orElseThrow());
        try {
            return method.invoke(executor, arguments);
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause() instanceof RuntimeException cause
                    ? cause : new IllegalStateException(thrown);
        } catch (IllegalAccessException denied) {
            throw new IllegalStateException(denied);
        }
    }

    /** No getter tells SHUTDOWN from STOP. */
    String runState() {
        return STATES[(((AtomicInteger) privateField(executor, "ctl")).get() >> COUNT_BITS) + 1];
    }

    Object submitted() {
        return executor instanceof ThreadPoolExecutor tomcat
                ? tomcat.getSubmittedCount() : (int) call("getActiveCount") + queue.size();
    }

    private static Object privateField(ExecutorService executor, String name) {
        try {
            Field field = executor.getClass().getSuperclass().getDeclaredField(name);
            field.setAccessible(true);
            return field.get(executor);
        } catch (ReflectiveOperationException missing) {
            throw new IllegalStateException("this version's pool has no field " + name, missing);
        }
    }
}
