package io.postern.replication.jraft;

import static java.util.Objects.requireNonNull;

import com.alipay.sofa.jraft.ReplicatorGroup;
import com.alipay.sofa.jraft.error.RaftError;
import com.alipay.sofa.jraft.error.RemotingException;
import com.alipay.sofa.jraft.option.NodeOptions;
import com.alipay.sofa.jraft.option.RpcOptions;
import com.alipay.sofa.jraft.rpc.InvokeCallback;
import com.alipay.sofa.jraft.rpc.InvokeContext;
import com.alipay.sofa.jraft.rpc.RpcClient;
import com.alipay.sofa.jraft.rpc.RpcRequests.AppendEntriesRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.ErrorResponse;
import com.alipay.sofa.jraft.rpc.RpcRequests.GetFileRequest;
import com.alipay.sofa.jraft.util.Endpoint;
import com.google.protobuf.Message;
import io.postern.replication.peer.Peers;
import java.nio.ByteBuffer;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Sends JRaft's requests. Every replica counts as connected, since {@link Peers} keeps dialing and
 * a request to an absent one fails at once. So JRaft never waits for a connection under its lock.
 */
final class RaftClient implements RpcClient {
  /** JRaft makes the client, and passes it nothing but the node's options. */
  static final class Options extends NodeOptions {
    private final Peers peers;
    private final Executor workers;

    Options(Peers peers, Executor workers) {
      this.peers = peers;
      this.workers = workers;
    }
  }

  private @Nullable Options options;
  private @Nullable ReplicatorGroup replicators;

  @Override
  public boolean init(RpcOptions given) {
    options = (Options) given;
    return true;
  }

  @Override
  public void registerConnectEventListener(ReplicatorGroup group) {
    replicators = group;
  }

  ReplicatorGroup replicators() {
    return requireNonNull(replicators);
  }

  @Override
  public void invokeAsync(
      Endpoint to, Object request, InvokeContext context, InvokeCallback callback, long timeoutMs) {
    Options links = requireNonNull(options);
    Peers.Call call =
        new Peers.Call() {
          @Override
          public void answered(ByteBuffer response) {
            complete(RaftMessages.decode(response));
          }

          @Override
          public void failed(String cause) {
            complete(RaftMessages.error(RaftError.EHOSTDOWN, "No connection"));
          }

          private void complete(Message response) {
            if (request instanceof AppendEntriesRequest) {
              // On the loop, which saves each commit a hand-off.
              callback.complete(response, null);
            } else {
              links.workers.execute(() -> callback.complete(withoutRetry(request, response), null));
            }
          }
        };
    links.peers.request(PeerIds.addressOf(to), RaftMessages.encode((Message) request), call);
  }

  /** JRaft would spend two seconds on each file of a snapshot that the leader no longer offers. */
  private static Message withoutRetry(Object request, Message response) {
    return request instanceof GetFileRequest && response instanceof ErrorResponse
        ? RaftMessages.error(RaftError.ECANCELED, "The file is not available")
        : response;
  }

  @Override
  public Object invokeSync(Endpoint to, Object request, InvokeContext context, long timeoutMs)
      throws RemotingException {
    throw new RemotingException("JRaft only does this to connect, which it need not.");
  }

  @Override
  public boolean checkConnection(Endpoint endpoint) {
    return true;
  }

  @Override
  public boolean checkConnection(Endpoint endpoint, boolean createIfAbsent) {
    return true;
  }

  @Override
  public void closeConnection(Endpoint endpoint) {}

  @Override
  public void shutdown() {}
}
