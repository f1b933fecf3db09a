// A client or a worker. It says what it waits for, so that the Stage can tell when it is at rest.

import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.apache.tomcat.util.threads.TaskThread;

/** Tomcat renews only a TaskThread. To the JDK's pool it is a thread like any other. */
class Actor extends TaskThread {
    /** An exception that the scenario or the driver asks for, so it may end a thread. */
    static final class Planned extends RuntimeException {
        private static final long serialVersionUID = 1;

        Planned(String result) {
            super(result, null, false, false);
        }
    }

    interface Blocking<T> {
        T call() throws InterruptedException;
    }

    interface Poll {
        Runnable forAtMost(long nanos) throws InterruptedException;
    }

    static final long NEVER = Long.MAX_VALUE / 4;

    private record Wait(BooleanSupplier isOver, boolean isTimed) { }

    private final Stage stage;
    private volatile Wait wait;
    private volatile boolean hasEnded;
    private volatile long alarm = NEVER;

    /** Whether it is in a poll whose time really runs out. */
    boolean isTimingOut;

    /** The task that it has last given to the rejection policy. */
    Player.Task rejected;

    Actor(Stage stage, Runnable body) {
        super(null, body, "actor");
        this.stage = stage;
        setDaemon(true);
        // The repaired classes tell this handler of a failed start that they must not throw.
        setUncaughtExceptionHandler((thread, failure) -> {
            if (!(failure instanceof IllegalThreadStateException)) {
                getDefaultUncaughtExceptionHandler().uncaughtException(thread, failure);
            }
        });
    }

    static Actor current() {
        return (Actor) Thread.currentThread();
    }

    /** Starts a client. A pool starts its own workers. */
    void launch() {
        stage.enter(this);
        start();
    }

    @Override
    public void run() {
        try {
            stage.jostle();
            super.run();
        } catch (Planned | Player.TaskRejects | IllegalThreadStateException expected) {
            // The pool has dealt with it, on the way here.
        } finally {
            stage.onChange(); // Its last act may have woken a thread that was just seen at rest.
            hasEnded = true;
            stage.onChange();
        }
    }

    /** Makes a call that returns only once {@code isOver}, or by an interrupt. */
    <T> T block(BooleanSupplier isOver, Blocking<T> call) throws InterruptedException {
        return block(new Wait(isOver, false), call);
    }

    private <T> T block(Wait reason, Blocking<T> call) throws InterruptedException {
        publish(reason);
        try {
            return call.call();
        } finally {
            publish(null);
        }
    }

    private void publish(Wait reason) {
        wait = reason;
        stage.onChange();
    }

    /** A timed poll whose time runs out when the Stage says, whatever the keep-alive is. */
    Runnable poll(long keepAlive, BooleanSupplier hasTask, Poll poll) throws InterruptedException {
        publish(null); // Tomcat's take may lead here.
        if (keepAlive <= 0) {
            return poll.forAtMost(0);
        }
        long nanos = stage.patience();
        if (nanos == NEVER) {
            try {
                return block(new Wait(hasTask, true), () -> poll.forAtMost(NEVER));
            } catch (InterruptedException interrupt) {
                if (alarm == NEVER) {
                    throw interrupt;
                }
                nanos = alarm;
                alarm = NEVER;
            }
        }
        isTimingOut = true;
        try {
            return poll.forAtMost(nanos);
        } finally {
            isTimingOut = false;
        }
    }

    /**
     * Has a timed poll start again, for so long, and returns once it has. The pool must be at
     * rest, so that this interrupt meets none of the pool's own. The pool never sees it.
     */
    void timeOutIn(long nanos) {
        alarm = nanos;
        interrupt();
        while (nanos > 0 && !hasEnded && (alarm != NEVER || !isParked())) {
            LockSupport.parkNanos(Stage.MOMENT);
        }
    }

    boolean isInTimedPoll() {
        Wait reason = wait;
        return reason != null && reason.isTimed();
    }

    /** If so, it will tell the Stage when that changes. */
    boolean isBusy() {
        return !hasEnded && wait == null;
    }

    /**
     * A thread that has been woken still shows as waiting until it runs. So this first rules out
     * each cause of a wake-up. Had the thread already used one up, it would show as running.
     */
    boolean isAtRest() {
        Wait reason = wait;
        return hasEnded
                || reason != null && !reason.isOver().getAsBoolean() && !isInterrupted()
                        && isParked();
    }

    /** A thread that waits for a lock will go on by itself. */
    private boolean isParked() {
        State state = getState();
        Object blocker = LockSupport.getBlocker(this);
        return (state == State.WAITING || state == State.TIMED_WAITING) && blocker != null
                && blocker.getClass().getNestHost() != ReentrantLock.class;
    }
}
