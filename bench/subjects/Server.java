import com.sun.net.httpserver.HttpServer;
import java.net.*;
import java.util.concurrent.*;

/** Server PORT THREADS: each request holds one of 6 connections for 10 ms. */
public class Server {
  public static void main(String[] arguments) throws Exception {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    var connections = new Semaphore(6, true);
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[0]));
    var server = HttpServer.create(address, 1024);
    server.setExecutor(Executors.newFixedThreadPool(Integer.parseInt(arguments[1])));
    server.createContext("/", exchange -> {
      connections.acquireUninterruptibly();
      try (exchange) {
        try {
          Thread.sleep(10);
        } finally {
          connections.release();
        }
        exchange.sendResponseHeaders(200, 2);
        exchange.getResponseBody().write(new byte[] {'o', 'k'});
      } catch (InterruptedException interrupted) {
        Thread.currentThread().interrupt();
      }
    });
    server.start();
  }
}
