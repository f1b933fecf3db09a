// Upstream's queues. Each override calls super, and only tells the Stage or the Player about it.

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.Comparator;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.tomcat.util.threads.TaskQueue;

record Queues(Stage stage, Player player) {
    BlockingQueue<Runnable> forJdk(Plan plan) {
        return plan.byPriority ? priority()
                : plan.capacity == 0 ? handOff() : linked(plan.capacity);
    }

    TaskQueue forTomcat(Plan plan) {
        return new TaskQueue(plan.capacity) {
            @Override
            public Runnable take() throws InterruptedException {
                return stage.jostled(Actor.current().block(() -> size() > 0, super::take));
            }

            @Override
            public Runnable poll(long time, TimeUnit unit) throws InterruptedException {
                return stage.jostled(Actor.current()
                        .poll(time, () -> size() > 0, nanos -> super.poll(nanos, NANOSECONDS)));
            }

            @Override
            public Runnable poll() {
                return player.onEviction(super.poll());
            }

            @Override
            public boolean offer(Runnable task) {
                return stage.jostled(super.offer(stage.jostled(task)));
            }

            @Override
            public boolean isEmpty() {
                return stage.jostled(super.isEmpty());
            }
        };
    }

    private BlockingQueue<Runnable> linked(int capacity) {
        return new LinkedBlockingQueue<>(capacity) {
            @Override
            public Runnable take() throws InterruptedException {
                return stage.jostled(Actor.current().block(() -> size() > 0, super::take));
            }

            @Override
            public Runnable poll(long time, TimeUnit unit) throws InterruptedException {
                return stage.jostled(Actor.current()
                        .poll(time, () -> size() > 0, nanos -> super.poll(nanos, NANOSECONDS)));
            }

            @Override
            public Runnable poll() {
                return player.onEviction(super.poll());
            }

            @Override
            public boolean offer(Runnable task) {
                return stage.jostled(super.offer(stage.jostled(task)));
            }

            @Override
            public boolean isEmpty() {
                return stage.jostled(super.isEmpty());
            }
        };
    }

    /** Java leaves the order among equals to the comparator. Ours is first in, first out. */
    private BlockingQueue<Runnable> priority() {
        var arrivals = new AtomicInteger();
        Comparator<Player.Task> order = Comparator.<Player.Task>comparingInt(task -> -task.priority)
                .thenComparingInt(task -> task.arrival);
        return new PriorityBlockingQueue<>(1, Comparator.comparing(player::taskOf, order)) {
            @Override
            public Runnable take() throws InterruptedException {
                return Actor.current().block(() -> size() > 0, super::take);
            }

            @Override
            public Runnable poll(long time, TimeUnit unit) throws InterruptedException {
                return Actor.current()
                        .poll(time, () -> size() > 0, nanos -> super.poll(nanos, NANOSECONDS));
            }

            @Override
            public synchronized boolean offer(Runnable task) {
                player.taskOf(task).arrival = arrivals.incrementAndGet();
                return super.offer(task);
            }
        };
    }

    /** This queue always calls itself empty, so the tasks on their way to a worker are counted. */
    private BlockingQueue<Runnable> handOff() {
        var onTheirWay = new AtomicInteger();
        return new SynchronousQueue<>() {
            @Override
            public Runnable take() throws InterruptedException {
                return arrived(Actor.current().block(() -> onTheirWay.get() > 0, super::take));
            }

            @Override
            public Runnable poll(long time, TimeUnit unit) throws InterruptedException {
                return arrived(Actor.current().poll(
                        time, () -> onTheirWay.get() > 0, nanos -> super.poll(nanos, NANOSECONDS)));
            }

            @Override
            public Runnable poll() {
                return player.onEviction(super.poll());
            }

            @Override
            public boolean offer(Runnable task) {
                boolean taken = super.offer(stage.jostled(task));
                onTheirWay.addAndGet(taken ? 1 : 0);
                return stage.jostled(taken);
            }

            private Runnable arrived(Runnable task) {
                onTheirWay.addAndGet(task == null ? 0 : -1);
                return stage.jostled(task);
            }
        };
    }
}
