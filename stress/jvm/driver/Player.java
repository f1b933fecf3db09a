// Performs a scenario's steps on an upstream pool, as models/pool/play does on ours.
//
// Where our pool departs from upstream on purpose, this bridges the gap and records its name.
// docs/fidelity.md explains each.

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

final class Player {
    static final class TaskRejects extends RejectedExecutionException {
        private static final long serialVersionUID = 1;
    }

    /** The FutureTask that submit would make. */
    static final class Promise extends FutureTask<Void> {
        Promise(Runnable body) {
            super(body, null);
        }

        void drop() {
            setException(new Actor.Planned("dropped"));
        }
    }

    static final class Task {
        List<Plan.Step> steps;
        int priority;
        int arrival;
        int retries;
        int idleRetries;
        boolean passedBeforeHook;
        boolean afterHookThrew;
        volatile Runnable accepted;
        volatile boolean handedBack;
        final AtomicInteger workerRuns = new AtomicInteger();
        final AtomicInteger callerRuns = new AtomicInteger();

        Stream<Plan.Step> stepsThat(String verb) {
            return steps.stream().filter(step -> step.verb().equals(verb));
        }

        String fate() {
            return workerRuns.get() + callerRuns.get() > 1 ? "ran-twice"
                    : workerRuns.get() > 0 ? "ran"
                    : callerRuns.get() > 0 ? "ran-on-caller"
                    : handedBack ? "handed-back" : "unrun";
        }
    }

    /** As in Executor::evict_head. */
    private static final int MOST_IDLE_RETRIES = 16;
    private static final Actor.Planned ENDLESS = new Actor.Planned("endless");

    final Set<String> departures = ConcurrentHashMap.newKeySet();

    private final Plan plan;
    private final Stage stage;
    private final Map<String, Task> tasks = new LinkedHashMap<>();
    private final Map<Runnable, Task> byHandle = new ConcurrentHashMap<>();
    private final Map<String, CountDownLatch> gates = new ConcurrentHashMap<>();
    private final CountDownLatch holds = new CountDownLatch(1);
    private final AtomicInteger failures = new AtomicInteger();
    private final AtomicInteger declines = new AtomicInteger();
    private final AtomicInteger terminatedHooks = new AtomicInteger();
    private final String[] results;
    final Pool pool;

    Player(Plan plan, Stage stage, boolean isTomcat) {
        this.plan = plan;
        this.stage = stage;
        results = new String[plan.steps.size()];
        Arrays.fill(results, "none");
        plan.steps.stream().filter(Plan.Step::givesTask).forEach(this::addTask);
        pool = isTomcat ? Pool.ofTomcat(plan, stage, this) : Pool.ofJdk(plan, stage, this);
        pool.call("allowCoreThreadTimeOut", plan.coreTimeout);
    }

    private void addTask(Plan.Step giver) {
        var task = new Task();
        task.steps = plan.tasks.getOrDefault(giver.name(), List.of());
        task.priority = task.stepsThat("priority").mapToInt(Plan.Step::number).sum();
        tasks.put(giver.name(), task);
    }

    // For whoever directs.

    void perform(Plan.Step step) {
        perform(step, false);
    }

    void releaseHolds() {
        holds.countDown();
    }

    /** The run state, the fates and the results. The pool must be at rest. */
    String outcome() {
        return pool.runState() + ";"
                + tasks.values().stream().map(task -> " " + task.fate()).collect(joining())
                + "; " + String.join(" ", results);
    }

    /** The outcome and then the figures, in the order of figure_names in snapshot.hpp. */
    String snapshot() {
        return outcome() + "; " + Stream.of(pool.call("getPoolSize"), pool.call("getActiveCount"),
                pool.queue().size(), pool.call("getCompletedTaskCount"),
                pool.call("getLargestPoolSize"), pool.call("getTaskCount"), pool.submitted(),
                pool.call("getCorePoolSize"), pool.call("getMaximumPoolSize"),
                pool.call("getKeepAliveTime", SECONDS),
                (boolean) pool.call("allowsCoreThreadTimeOut") ? 1 : 0, terminatedHooks)
                .map(String::valueOf).collect(joining(" "));
    }

    // For the pool and its queue.

    Task taskOf(Runnable handle) {
        return byHandle.get(handle);
    }

    Thread newWorker(Runnable body) {
        stage.jostle();
        return spend(declines) ? null : new WorkerThread(stage, body, () -> spend(failures));
    }

    void before(Runnable handle) {
        Task task = taskOf(handle);
        if (task.stepsThat("throw before").findAny().isPresent()) {
            drop(handle);
            throw new Actor.Planned("threw");
        }
        task.passedBeforeHook = true;
    }

    void after(Runnable handle) {
        Task task = stage.jostled(taskOf(handle));
        task.passedBeforeHook = false;
        if (task.stepsThat("throw after").findAny().isPresent() && !task.afterHookThrew) {
            task.afterHookThrew = true;
            throw new Actor.Planned("threw");
        }
    }

    void onTerminated() {
        terminatedHooks.incrementAndGet();
    }

    /** Applies upstream's policy. Unless that submits the task again, it is done with. */
    void reject(Runnable handle, Runnable policy) {
        Task task = taskOf(handle);
        Actor.current().rejected = task;
        int retries = task.retries;
        try {
            policy.run();
            if (task.retries > retries) {
                return;
            }
        } catch (Actor.Planned thrown) {
            if (thrown != ENDLESS) {
                throw thrown;
            }
        }
        drop(handle);
    }

    /** Discard-oldest has polled the queue. Its recursion is cut where our loop ends. */
    Runnable onEviction(Runnable oldest) {
        if (!(Thread.currentThread() instanceof Actor actor) || actor.rejected == null) {
            return oldest; // The caller is drainTo.
        }
        Task task = actor.rejected;
        actor.rejected = null;
        task.retries++;
        if (oldest == null && (plan.capacity == 0 || ++task.idleRetries == MOST_IDLE_RETRIES)) {
            departures.add("endless-discard-oldest");
            throw ENDLESS;
        }
        drop(oldest);
        return stage.jostled(oldest);
    }

    // The steps.

    private void run(Task task) {
        boolean onWorker = task.passedBeforeHook;
        (onWorker ? task.workerRuns : task.callerRuns).incrementAndGet();
        for (Plan.Step step : task.steps) {
            perform(step, onWorker);
            if (step.verb().equals("throw")) {
                throw new Actor.Planned("threw");
            } else if (step.verb().equals("throw rejected")) {
                throw new TaskRejects();
            }
        }
    }

    private void perform(Plan.Step step, boolean canBeStopped) {
        stage.jostle();
        String result;
        try {
            result = dispatch(step, canBeStopped);
        } catch (TaskRejects thrown) {
            result = "threw";
        } catch (IllegalThreadStateException failedStart) {
            result = "no-thread";
        } catch (RejectedExecutionException | IllegalArgumentException refusal) {
            result = "refused";
        } catch (Actor.Planned thrown) {
            result = thrown.getMessage();
        }
        Actor.current().rejected = null;
        results[step.index()] = result;
    }

    private String dispatch(Plan.Step step, boolean canBeStopped) {
        Task task = tasks.get(step.name());
        switch (step.verb()) {
            case "get", "cancel", "remove" -> {
                return task.accepted != null ? lookUp(step.verb(), task.accepted) : "skipped";
            }
            case "execute", "submit" -> {
                // A step of a task that runs twice is performed twice, and a future runs only once.
                Runnable body = () -> run(task);
                Runnable handle = step.verb().equals("submit") ? new Promise(body) : body;
                byHandle.put(handle, task);
                pool.executor().execute(handle);
                task.accepted = handle;
            }
            case "purge" -> pool.call("purge");
            case "shutdown" -> pool.executor().shutdown();
            case "shutdown-now" -> pool.executor().shutdownNow().forEach(handle -> {
                taskOf(handle).handedBack = true;
                drop(handle);
            });
            case "await-termination" -> awaitRegardless(
                    pool.executor()::isTerminated, () -> pool.executor().awaitTermination(1, DAYS));
            case "set-core" -> pool.call("setCorePoolSize", step.number());
            case "set-max" -> pool.call("setMaximumPoolSize", step.number());
            case "set-keep-alive" -> pool.call("setKeepAliveTime", (long) step.number(), SECONDS);
            case "core-timeout" -> pool.call("allowCoreThreadTimeOut", step.number() != 0);
            case "prestart" -> pool.call("prestartAllCoreThreads");
            case "renew-threads" -> renewThreads();
            case "fail-spawn" -> failures.incrementAndGet();
            case "fail-spawn null" -> declines.incrementAndGet();
            case "open" -> gate(step.name()).countDown();
            case "wait" -> await(gate(step.name()), canBeStopped);
            case "hold" -> await(holds, canBeStopped);
            case "throw", "throw rejected", "throw before", "throw after", "priority", "expire",
                    "assert" -> { }
            default -> throw new IllegalStateException("upstream has no step " + step.verb());
        }
        return "done";
    }

    private String lookUp(String verb, Runnable handle) {
        if (verb.equals("cancel")) {
            return ((Promise) handle).cancel(true) ? "done" : "no-effect";
        } else if (verb.equals("get")) {
            return awaitRegardless(((Promise) handle)::isDone, () -> get((Promise) handle));
        } else if ((boolean) pool.call("remove", handle)) {
            drop(handle);
            return "done";
        }
        return "no-effect";
    }

    private static String get(Promise promise) throws InterruptedException {
        try {
            promise.get();
            return "done";
        } catch (CancellationException cancelled) {
            return "dropped";
        } catch (ExecutionException failed) {
            return failed.getCause() instanceof Actor.Planned cause ? cause.getMessage() : "threw";
        }
    }

    private void drop(Runnable handle) {
        if (handle instanceof Promise promise && !promise.isDone()) {
            departures.add("dropped-futures");
            promise.drop();
        }
    }

    /** Tomcat tells old threads from new by the millisecond, so this waits for the next one. */
    private void renewThreads() {
        for (long now = System.currentTimeMillis(); System.currentTimeMillis() == now; ) {
            LockSupport.parkNanos(10 * Stage.MOMENT);
        }
        pool.call("contextStopping");
    }

    private CountDownLatch gate(String name) {
        return gates.computeIfAbsent(name, any -> new CountDownLatch(1));
    }

    private void await(CountDownLatch gate, boolean canBeStopped) {
        BooleanSupplier isOpen = () -> gate.getCount() == 0;
        if (!canBeStopped) {
            awaitRegardless(isOpen, () -> gate.await(1, DAYS));
            return;
        }
        try {
            Actor.current().block(isOpen, () -> gate.await(1, DAYS));
        } catch (InterruptedException stop) {
            Thread.currentThread().interrupt();
        }
    }

    /** A request to stop ends only those waits that are given the task's token. */
    private <T> T awaitRegardless(BooleanSupplier isOver, Actor.Blocking<T> call) {
        boolean interrupted = false;
        try {
            while (!stage.isOver()) {
                try {
                    return Actor.current().block(isOver, call);
                } catch (InterruptedException stop) {
                    interrupted = true;
                    departures.add("stop-token");
                }
            }
            throw new Actor.Planned("none");
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static boolean spend(AtomicInteger stock) {
        return stock.getAndUpdate(left -> Math.max(left - 1, 0)) > 0;
    }
}
