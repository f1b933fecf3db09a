// The threads of one play: when they are at rest, when their time-outs fire, and how a race is
// shaken up. Only the thread that made the Stage directs it.

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

final class Stage {
    /** Nanoseconds between two looks at a thread that is about to park or to wake. */
    static final long MOMENT = 10_000;

    private static final long LONGEST_PAUSE = 300_000;
    private static final long PATIENCE_SECONDS = 120;

    private final Thread director = Thread.currentThread();
    private final List<Actor> actors = new CopyOnWriteArrayList<>();
    private final AtomicInteger changes = new AtomicInteger();
    private volatile boolean isRacing;
    private volatile boolean isOver;

    void enter(Actor actor) {
        actors.add(actor);
        changes.incrementAndGet();
    }

    void onChange() {
        changes.incrementAndGet();
        if (actors.stream().noneMatch(Actor::isBusy)) {
            LockSupport.unpark(director);
        }
    }

    /** Returns once every thread has been seen at rest, with no change from first to last. */
    void awaitRest() {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        while (System.nanoTime() - deadline < 0) {
            int before = changes.get();
            if (actors.stream().allMatch(Actor::isAtRest) && changes.get() == before) {
                return;
            }
            LockSupport.parkNanos(actors.stream().anyMatch(Actor::isBusy) ? 1000 * MOMENT : MOMENT);
        }
        throw new IllegalStateException("no rest in " + PATIENCE_SECONDS + " seconds");
    }

    /** Fires time-outs, oldest thread first and with a rest after each, until none is pending. */
    void expire() {
        for (var pending = timedPolls(); !pending.isEmpty(); pending = timedPolls()) {
            pending.get(0).timeOutIn(0);
            awaitRest();
        }
    }

    /** From now on threads pause at random, and some timed polls run out. It is called at rest. */
    void beginRace() {
        // Only one, since the pool is no longer at rest once its time has run out.
        List<Actor> pending = timedPolls();
        if (!pending.isEmpty() && chance(3, 4)) {
            anyOf(pending).timeOutIn(LONGEST_PAUSE / 2 + pause() * 2);
        }
        isRacing = true;
    }

    /** Comes to rest, and at each rest either fires a pending time-out or returns. */
    void settle() {
        awaitRest();
        for (var pending = timedPolls(); !pending.isEmpty() && chance(1, 2);
                pending = timedPolls()) {
            anyOf(pending).timeOutIn(0);
            awaitRest();
        }
    }

    void endRace() {
        isRacing = false;
    }

    /** How long a timed poll that begins now really waits. */
    long patience() {
        return isRacing && chance(1, 2) ? pause() : Actor.NEVER;
    }

    /** In a race, may stop the calling thread for a moment, as a preemption would. */
    void jostle() {
        if (isRacing && Thread.currentThread() != director && chance(1, 4)) {
            LockSupport.parkNanos(pause());
        }
    }

    <T> T jostled(T answer) {
        jostle();
        return answer;
    }

    boolean isOver() {
        return isOver;
    }

    /** Ends the threads that are still blocked. The pool must have been stopped. */
    void clear() throws InterruptedException {
        isOver = true;
        actors.forEach(Actor::interrupt);
        for (Actor actor : actors) {
            actor.join();
        }
    }

    private List<Actor> timedPolls() {
        return actors.stream().filter(Actor::isInTimedPoll).toList();
    }

    private static Actor anyOf(List<Actor> some) {
        return some.get(ThreadLocalRandom.current().nextInt(some.size()));
    }

    private static boolean chance(int some, int outOf) {
        return ThreadLocalRandom.current().nextInt(outOf) < some;
    }

    private static long pause() {
        return ThreadLocalRandom.current().nextLong(1, LONGEST_PAUSE);
    }
}
