import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Delayed;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Plays each line of its input on a ScheduledThreadPoolExecutor, and prints what it saw, in the
 * forms that script.hpp describes. It needs java.util.concurrent opened to it.
 */
public final class Scheduled {
  private final ScheduledThreadPoolExecutor pool = new ScheduledThreadPoolExecutor(1);
  private final Object queue = pool.getQueue();
  private final ReentrantLock lock = (ReentrantLock) field(queue, "lock").get(queue);
  private final Condition available = (Condition) field(queue, "available").get(queue);
  private final List<Future<?>> futures = new ArrayList<>();
  private final List<Integer> ran = new ArrayList<>();
  private CountDownLatch gate;
  private int now;

  private Scheduled() throws ReflectiveOperationException {
    pool.setRemoveOnCancelPolicy(true);
    pool.prestartCoreThread();
  }

  public static void main(String[] arguments) throws Exception {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String script; (script = input.readLine()) != null; ) {
      Scheduled player = new Scheduled();
      StringBuilder sights = new StringBuilder();
      for (String step : script.split(";")) sights.append(player.play(step.split(" ")));
      player.pool.shutdownNow();
      System.out.println(sights);
    }
  }

  private static Field field(Object owner, String name) throws ReflectiveOperationException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  private String play(String[] words) throws InterruptedException {
    boolean answer = false;
    try {
      answer = act(words[0], Arrays.stream(words).skip(1).mapToInt(Integer::parseInt).toArray());
    } catch (RejectedExecutionException refusal) {
      // The answer stays false.
    }
    while (!isAtRest()) Thread.yield();
    StringBuilder runs = new StringBuilder();
    for (int task : new LinkedHashSet<>(ran)) {
      runs.append(task + "x" + Collections.frequency(ran, task) + ",");
    }
    ran.clear();
    StringBuilder states = new StringBuilder();
    for (Future<?> future : futures) states.append(stateOf(future));
    int size = pool.getQueue().size() + (gate == null ? 0 : 1);
    return String.format("%s at %s ran [%s] futures [%s] size %s terminated %s;",
        answer, now, runs, states, size, pool.isTerminated());
  }

  private boolean act(String verb, int[] numbers) throws InterruptedException {
    switch (verb) {
      case "cancel":
        return !futures.isEmpty() && futures.get(numbers[0] % futures.size()).cancel(true);
      case "advance":
        advance(numbers[0]);
        return true;
      case "hold":
        return gate == null && hold();
      case "release":
        if (gate == null) return false;
        gate.countDown();
        gate = null;
        return true;
      case "shutdown":
        pool.shutdown();
        return true;
      case "shutdown_now":
        // The JDK returns the tasks with their futures pending, where ours drops them.
        for (Runnable task : pool.shutdownNow()) ((Future<?>) task).cancel(false);
        gate = null;
        return true;
      default:
        schedule(verb, numbers[0], numbers[1], numbers[2], numbers[3]);
        return true;
    }
  }

  private boolean hold() throws InterruptedException {
    CountDownLatch started = new CountDownLatch(1);
    CountDownLatch open = new CountDownLatch(1);
    pool.submit(() -> {
      started.countDown();
      open.await();
      return null;
    });
    started.await();
    gate = open;
    return true;
  }

  /** The lock keeps the task from starting before it is listed, and so can be moved in time. */
  private void schedule(String verb, int delay, int period, int runs, int length) {
    int task = futures.size();
    int[] left = {runs};
    Runnable work = () -> {
      ran.add(task);
      advance(length);
      if (!verb.equals("once") && --left[0] == 0) throw new IllegalStateException("the last run");
    };
    lock.lock();
    try {
      futures.add(switch (verb) {
        case "once" -> pool.schedule(work, delay, TimeUnit.HOURS);
        case "rate" -> pool.scheduleAtFixedRate(work, delay, period, TimeUnit.HOURS);
        default -> pool.scheduleWithFixedDelay(work, delay, period, TimeUnit.HOURS);
      });
    } finally {
      lock.unlock();
    }
  }

  private void advance(int hours) {
    lock.lock();
    try {
      now += hours;
      for (Future<?> future : futures) {
        Field time = field(future, "time");
        time.setLong(future, time.getLong(future) - TimeUnit.HOURS.toNanos(hours));
      }
      available.signalAll();
    } catch (ReflectiveOperationException failure) {
      throw new AssertionError(failure);
    } finally {
      lock.unlock();
    }
  }

  private boolean isAtRest() {
    if (gate != null || pool.isTerminated()) return true;
    lock.lock();
    try {
      Delayed head = (Delayed) pool.getQueue().peek();
      boolean nothingToDo = head == null ? !pool.isShutdown() : head.getDelay(TimeUnit.SECONDS) > 0;
      return nothingToDo && lock.hasWaiters(available);
    } finally {
      lock.unlock();
    }
  }

  private static char stateOf(Future<?> future) throws InterruptedException {
    if (!future.isDone()) return 'p';
    if (future.isCancelled()) return 'd';
    try {
      future.get();
      return 'v';
    } catch (ExecutionException failure) {
      return 'e';
    }
  }
}
