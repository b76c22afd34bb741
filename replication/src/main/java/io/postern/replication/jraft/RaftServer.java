package io.postern.replication.jraft;

import com.alipay.sofa.jraft.Status;
import com.alipay.sofa.jraft.error.RaftError;
import com.alipay.sofa.jraft.rpc.RpcRequestClosure;
import com.alipay.sofa.jraft.rpc.RpcRequests.AppendEntriesRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.GetFileRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.InstallSnapshotRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.RequestVoteRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.TimeoutNowRequest;
import com.alipay.sofa.jraft.storage.FileService;
import com.google.protobuf.Message;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes other replicas' requests to the node. Entries are taken on the connection's loop, in
 * order. The other requests can wait for the disk, so they go to workers. Any thread may call it.
 */
final class RaftServer {
  private static final Logger LOG = LoggerFactory.getLogger(RaftServer.class);
  private static final int MAX_WAITING_REQUESTS = 16;
  private static final long MAX_UNAPPLIED_BYTES = 16 << 20;

  private record Taken(long lastIndex, int bytes) {}

  private final RaftNode node;
  private final String id;
  private final Executor workers;
  private final Semaphore waiting = new Semaphore(MAX_WAITING_REQUESTS);

  /** The requests whose entries JRaft keeps in memory until they are applied. */
  private final Deque<Taken> unapplied = new ArrayDeque<>();

  private long unappliedBytes;

  RaftServer(RaftNode node, Executor workers) {
    this.node = node;
    this.workers = workers;
    id = node.getServerId().toString();
  }

  /** A way to respond, in JRaft's form. */
  static RpcRequestClosure responder(Consumer<Message> respond) {
    return new RpcRequestClosure(null) {
      private final AtomicBoolean responded = new AtomicBoolean();

      @Override
      public void sendResponse(Message response) {
        if (!responded.getAndSet(true)) {
          respond.accept(response);
        }
      }

      @Override
      public void run(Status status) {
        sendResponse(RaftMessages.error(RaftError.EINTERNAL, status.toString()));
      }
    };
  }

  void serve(ByteBuffer bytes, Consumer<byte[]> respond) {
    Message request = RaftMessages.decode(bytes);
    RpcRequestClosure done = responder(response -> respond.accept(encode(response)));
    if (request instanceof AppendEntriesRequest) {
      answer(request, done);
    } else if (waiting.tryAcquire()) {
      workers.execute(
          () -> {
            answer(request, done);
            waiting.release();
          });
    } else {
      done.sendResponse(RaftMessages.error(RaftError.EBUSY, "Too many requests are waiting"));
    }
  }

  /** JRaft goes on in a term that it could not save, and a restart would forget its promises. */
  private byte[] encode(Message response) {
    return RaftMessages.encode(
        node.hasUnsavedVote()
            ? RaftMessages.error(RaftError.EHOSTDOWN, "This replica cannot save its term")
            : response);
  }

  private void answer(Message request, RpcRequestClosure done) {
    try {
      Message response = handle(request, done);
      if (response != null) {
        done.sendResponse(response);
      }
    } catch (RuntimeException e) {
      LOG.debug("A replica's request failed.", e);
      done.sendResponse(RaftMessages.error(RaftError.EINTERNAL, e.toString()));
    }
  }

  /** Null if the response comes later. A request for an earlier incarnation must not be served. */
  private @Nullable Message handle(Message request, RpcRequestClosure done) {
    if (request instanceof AppendEntriesRequest append && append.getPeerId().equals(id)) {
      return append(append, done);
    } else if (request instanceof RequestVoteRequest vote && vote.getPeerId().equals(id)) {
      return vote.getPreVote()
          ? node.handlePreVoteRequest(vote)
          : node.handleRequestVoteRequest(vote);
    } else if (request instanceof TimeoutNowRequest takeOver && takeOver.getPeerId().equals(id)) {
      return node.handleTimeoutNowRequest(takeOver, done);
    } else if (request instanceof InstallSnapshotRequest install
        && install.getPeerId().equals(id)) {
      return node.handleInstallSnapshot(install, done);
    } else if (request instanceof GetFileRequest file) {
      return FileService.getInstance().handleGetFile(file, done);
    }
    return RaftMessages.error(RaftError.ENOENT, "The request is not for this replica");
  }

  private synchronized @Nullable Message append(
      AppendEntriesRequest request, RpcRequestClosure done) {
    if (request.getEntriesCount() > 0 && isBehindWithApplying()) {
      return RaftMessages.error(RaftError.EBUSY, "Earlier entries are still being applied");
    }
    Message response = node.handleAppendEntriesRequest(request, done);
    if (response == null) {
      Taken taken =
          new Taken(
              request.getPrevLogIndex() + request.getEntriesCount(), request.getSerializedSize());
      unapplied.add(taken);
      unappliedBytes += taken.bytes();
    }
    return response;
  }

  /** Entries that are not committed never count alone, since committing them may take more. */
  private boolean isBehindWithApplying() {
    long applied = node.getLastAppliedLogIndex();
    while (!unapplied.isEmpty() && unapplied.element().lastIndex() <= applied) {
      unappliedBytes -= unapplied.remove().bytes();
    }
    return unappliedBytes > MAX_UNAPPLIED_BYTES && node.getLastCommittedIndex() > applied;
  }
}
