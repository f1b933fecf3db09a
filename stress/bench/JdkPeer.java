import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/**
 * The workloads of native.hpp on the JDK's own pool. It first prints its process id. Then each line
 * of input is a workload (kind, producers, workers, tasks, microseconds), and each line of output
 * is its samples.
 */
public final class JdkPeer {
  private static final Runnable EMPTY = () -> {};

  private final ThreadPoolExecutor pool;
  private final int tasks;

  private JdkPeer(int workers, int tasks) throws Exception {
    this.tasks = tasks;
    pool = new ThreadPoolExecutor(workers, workers, 60, TimeUnit.SECONDS,
                                  new LinkedBlockingQueue<>());
    pool.prestartAllCoreThreads();
    pool.submit(() -> 1).get();
  }

  public static void main(String[] args) throws Exception {
    System.out.println(ProcessHandle.current().pid());
    var input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null;) {
      int[] words = Arrays.stream(line.split(" ")).mapToInt(Integer::parseInt).toArray();
      var peer = new JdkPeer(words[2], words[3]);
      double[] samples = switch (words[0]) {
        case 0 -> peer.throughput(words[1], words[4] == 0 ? EMPTY : () -> spin(words[4]));
        case 1 -> peer.latency();
        case 2 -> peer.roundTrips();
        case 3 -> peer.memory();
        default -> peer.nested();
      };
      System.gc(); // Now, and not while another peer is being timed.
      System.out.println(
          Arrays.stream(samples).mapToObj(Double::toString).collect(Collectors.joining(" ")));
    }
  }

  private double[] throughput(int producerCount, Runnable task) throws Exception {
    int each = tasks / producerCount;
    var go = new Semaphore(0);
    var producers = new Thread[producerCount];
    for (int p = 0; p < producerCount; p++) {
      producers[p] = new Thread(() -> {
        go.acquireUninterruptibly();
        for (int i = 0; i < each; i++) pool.execute(task);
      });
      producers[p].start();
    }
    long start = System.nanoTime();
    go.release(producerCount);
    for (Thread producer : producers) producer.join();
    drain();
    return new double[] {perSecond(each * producerCount, start)};
  }

  private static void spin(int microseconds) {
    long start = System.nanoTime();
    while (System.nanoTime() - start < microseconds * 1000L) continue;
  }

  private double[] nested() throws Exception {
    long start = System.nanoTime();
    pool.execute(() -> grow(tasks));
    // A pool that is shut down would refuse the rest of the tree.
    while (pool.getCompletedTaskCount() <= tasks) LockSupport.parkNanos(200_000);
    drain();
    return new double[] {perSecond(tasks, start)};
  }

  private void grow(int size) {
    int left = size / 2;
    int right = size - 1 - left;
    if (left > 0) pool.execute(() -> grow(left));
    if (right > 0) pool.execute(() -> grow(right));
  }

  private double[] latency() throws Exception {
    var samples = new double[tasks];
    for (int i = 0; i < tasks; i++) {
      LockSupport.parkNanos(500_000);
      int index = i;
      long start = System.nanoTime();
      pool.execute(() -> samples[index] = System.nanoTime() - start);
    }
    LockSupport.parkNanos(500_000);
    drain();
    return samples;
  }

  private double[] roundTrips() throws Exception {
    long start = System.nanoTime();
    for (int i = 0; i < tasks; i++) pool.submit(() -> 1).get();
    double rate = perSecond(tasks, start);
    drain();
    return new double[] {rate};
  }

  private double[] memory() throws Exception {
    var held = new CountDownLatch(1);
    var release = new Semaphore(0);
    pool.execute(() -> {
      held.countDown();
      release.acquireUninterruptibly();
    });
    held.await();
    double before = liveBytes();
    for (int i = 0; i < tasks; i++) pool.execute(EMPTY);
    double after = liveBytes();
    release.release();
    drain();
    return new double[] {(after - before) / tasks};
  }

  private void drain() throws InterruptedException {
    pool.shutdown();
    pool.awaitTermination(1, TimeUnit.DAYS);
  }

  private static double perSecond(int count, long start) {
    return count * 1e9 / (System.nanoTime() - start);
  }

  private static double liveBytes() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
