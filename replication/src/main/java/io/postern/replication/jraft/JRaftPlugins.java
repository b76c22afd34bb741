package io.postern.replication.jraft;

import com.alipay.sofa.jraft.rpc.RaftRpcFactory;
import com.alipay.sofa.jraft.rpc.RpcClient;
import com.alipay.sofa.jraft.rpc.RpcServer;
import com.alipay.sofa.jraft.util.Endpoint;
import com.alipay.sofa.jraft.util.JRaftSignalHandler;
import com.alipay.sofa.jraft.util.SPI;
import com.alipay.sofa.jraft.util.timer.DefaultRaftTimerFactory;
import com.alipay.sofa.jraft.util.timer.DefaultTimer;
import com.alipay.sofa.jraft.util.timer.Timer;

/** The parts that JRaft finds through META-INF/services, in place of its own. */
public final class JRaftPlugins {
  private JRaftPlugins() {}

  /** Timers that sleep until they are due. JRaft's own wake every millisecond. */
  @SPI(priority = 1)
  public static final class Timers extends DefaultRaftTimerFactory {
    @Override
    public Timer createTimer(String name) {
      return new DefaultTimer(1, name);
    }
  }

  /** Requests go over {@link Peers}, and JRaft never listens. */
  @SPI(priority = 1)
  public static final class Requests implements RaftRpcFactory {
    @Override
    public void registerProtobufSerializer(String className, Object... args) {}

    @Override
    public RpcClient createRpcClient(ConfigHelper<RpcClient> helper) {
      return new RaftClient();
    }

    @Override
    public RpcServer createRpcServer(Endpoint endpoint, ConfigHelper<RpcServer> helper) {
      throw new UnsupportedOperationException("Replicas are served on the queue manager's port.");
    }
  }

  /**
   * JRaft takes over SIGUSR2, which the JVM needs, and writes files when it comes. It has no switch
   * for that, but it gives up if a handler cannot be made.
   */
  public static final class NoSignals implements JRaftSignalHandler {
    public NoSignals() {
      throw new UnsupportedOperationException("Postern turns SOFAJRaft's signal handlers off.");
    }

    @Override
    public void handle(String signalName) {}
  }
}
