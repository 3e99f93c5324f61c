import java.lang.management.*;
import java.net.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

/** Pool THREADS RATE socket|sleep [timeout]: tasks of 1 ms of CPU and a wait of 9 ms. A rate of 0 saturates it. */
public class Pool {
  public static void main(String[] arguments) throws Exception {
    int threadCount = Integer.parseInt(arguments[0]), rate = Integer.parseInt(arguments[1]);
    var pool = new ThreadPoolExecutor(threadCount, threadCount, 60, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
    pool.allowCoreThreadTimeOut(arguments.length > 3);
    var threadBean = ManagementFactory.getThreadMXBean();
    var sockets = new ThreadLocal<DatagramSocket>();
    Runnable task = () -> {
      for (long deadline = threadBean.getCurrentThreadCpuTime() + 1_000_000; threadBean.getCurrentThreadCpuTime() < deadline; ) {}
      try {
        if (arguments[2].equals("sleep")) {
          Thread.sleep(9);
          return;
        }
        if (sockets.get() == null) sockets.set(new DatagramSocket(0, InetAddress.getLoopbackAddress()));
        sockets.get().setSoTimeout(9);
        sockets.get().receive(new DatagramPacket(new byte[1], 1));
      } catch (Exception timeout) {
        // Expected: the socket timeout ends the wait.
      }
    };
    System.out.println("ready");
    for (long nextArrival = System.nanoTime(); ; LockSupport.parkNanos(nextArrival - System.nanoTime())) {
      nextArrival += rate == 0 ? 20_000_000 : 1_000_000_000 / rate;
      do pool.execute(task); while (rate == 0 && pool.getQueue().size() < 2000);
    }
  }
}
