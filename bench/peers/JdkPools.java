import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.LockSupport;
import java.util.function.*;

/** The scenarios of ../pool/scenarios.hpp on the JDK's executors. Prints each name and the seconds per task. */
public class JdkPools {
  static final int BATCH_SIZE = 200_000;
  static final int STRIDE = 16;
  static final AtomicLongArray counters = new AtomicLongArray(512 * STRIDE);
  static final Runnable RECORD_COMPLETION = () -> {
    int index = (int) (Thread.currentThread().getId() % 512) * STRIDE;
    counters.lazySet(index, counters.getPlain(index) + 1);
  };

  record PriorityTask(int priority, long sequenceNumber) implements Runnable, Comparable<PriorityTask> {
    public void run() { RECORD_COMPLETION.run(); }
    public int compareTo(PriorityTask other) {
      return priority != other.priority ? other.priority - priority : Long.compare(sequenceNumber, other.sequenceNumber);
    }
  }

  interface Batch { void run() throws Exception; }

  static long sumCounters() {
    long sum = 0;
    for (int i = 0; i < 512; i++) sum += counters.get(i * STRIDE);
    return sum;
  }

  /** The first of two passes warms up the JIT compiler. */
  static void measureThroughput(String name, int taskCount, Batch batch) throws Exception {
    double secondsPerTask = 0;
    for (int pass = 0; pass < 2; pass++) {
      long start = System.nanoTime(), completedCount = 0;
      for (; System.nanoTime() - start < 200_000_000; completedCount += taskCount) {
        long targetCount = sumCounters() + taskCount;
        batch.run();
        for (long waitStart = System.nanoTime(); sumCounters() < targetCount; ) {
          LockSupport.parkNanos(1000 + (System.nanoTime() - waitStart) / 50);
        }
      }
      secondsPerTask = (System.nanoTime() - start) * 1e-9 / completedCount;
    }
    System.out.println(name + " " + secondsPerTask);
  }

  static void measureMedianLatency(String name, int sampleCount, Callable<Long> measureNanos) throws Exception {
    long[] times = new long[sampleCount];
    for (int pass = 0; pass < 2; pass++) {
      for (int i = 0; i < sampleCount; i++) times[i] = measureNanos.call();
    }
    Arrays.sort(times);
    System.out.println(name + " " + times[sampleCount / 2] * 1e-9);
  }

  static void runTaskBatches(String name, ExecutorService pool, int producerCount, int batchSize,
      IntConsumer submit) throws Exception {
    Runnable submitTasks = () -> { for (int i = 0; i < batchSize / producerCount; i++) submit.accept(i); };
    measureThroughput(name, batchSize, () -> {
      List<Thread> producerThreads = new ArrayList<>();
      for (int i = 1; i < producerCount; i++) producerThreads.add(new Thread(submitTasks));
      producerThreads.forEach(Thread::start);
      submitTasks.run();
      for (Thread thread : producerThreads) thread.join();
    });
    pool.shutdownNow();
  }

  static void spawnSubtree(Executor pool, int depth) {
    for (int child = 0; child < 2 && depth > 0; child++) pool.execute(() -> spawnSubtree(pool, depth - 1));
    RECORD_COMPLETION.run();
  }

  static ThreadPoolExecutor createExecutor(int workerCount, BlockingQueue<Runnable> queue) {
    var pool = new ThreadPoolExecutor(workerCount, workerCount, 1, TimeUnit.HOURS, queue, (task, executor) -> {
      try {
        executor.getQueue().put(task);
      } catch (InterruptedException interrupted) {
        throw new RejectedExecutionException(interrupted);
      }
    });
    pool.prestartAllCoreThreads();
    return pool;
  }

  static void runCommonScenarios(String name, IntFunction<ExecutorService> poolFactory) throws Exception {
    for (int[] threadCounts : new int[][] {{1, 2}, {4, 2}, {1, 64}}) {
      var pool = poolFactory.apply(threadCounts[1]);
      runTaskBatches("empty_" + threadCounts[0] + "x" + threadCounts[1] + "/" + name, pool, threadCounts[0], BATCH_SIZE,
          i -> pool.execute(RECORD_COMPLETION));
    }
    var pool = poolFactory.apply(2);
    measureThroughput("spawned/" + name, (2 << 17) - 1, () -> pool.execute(() -> spawnSubtree(pool, 17)));
    measureMedianLatency("submit_get/" + name, 20_000, () -> {
      long start = System.nanoTime();
      // A ForkJoinTask's own get() may run the task on the caller, which bypasses the handoff to a worker.
      var task = new FutureTask<>(() -> 1);
      pool.execute(task);
      task.get();
      return System.nanoTime() - start;
    });
    pool.shutdownNow();
  }

  public static void main(String[] arguments) throws Exception {
    runCommonScenarios("jdk_executor", workerCount -> createExecutor(workerCount, new LinkedBlockingQueue<>()));
    runCommonScenarios("jdk_forkjoin", ForkJoinPool::new);

    var priorityPool = createExecutor(2, new PriorityBlockingQueue<>());
    runTaskBatches("priority/jdk_executor", priorityPool, 1, BATCH_SIZE,
        i -> priorityPool.execute(new PriorityTask(i % 8, i)));
    var synchronousPool = createExecutor(2, new SynchronousQueue<>());
    runTaskBatches("synchronous/jdk_executor", synchronousPool, 1, 20_000,
        i -> synchronousPool.execute(RECORD_COMPLETION));
    var scheduledPool = new ScheduledThreadPoolExecutor(2);
    runTaskBatches("scheduled/jdk_executor", scheduledPool, 1, BATCH_SIZE,
        i -> scheduledPool.schedule(RECORD_COMPLETION, 1, TimeUnit.MILLISECONDS));

    var scheduler = new ScheduledThreadPoolExecutor(1);
    scheduler.setRemoveOnCancelPolicy(true);
    measureMedianLatency("schedule_lateness/jdk_executor", 300, () -> {
      long deadline = System.nanoTime() + 1_000_000;
      return scheduler.schedule(System::nanoTime, 1, TimeUnit.MILLISECONDS).get() - deadline;
    });
    for (int i = 0; i < 1000; i++) scheduler.schedule(RECORD_COMPLETION, 30, TimeUnit.MINUTES);
    measureThroughput("schedule_cancel/jdk_executor", BATCH_SIZE, () -> {
      for (int i = 0; i < BATCH_SIZE; i++) {
        scheduler.schedule(RECORD_COMPLETION, 1, TimeUnit.HOURS).cancel(false);
        RECORD_COMPLETION.run();
      }
    });
    scheduler.shutdownNow();
  }
}
