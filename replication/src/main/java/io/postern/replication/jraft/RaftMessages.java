package io.postern.replication.jraft;

import com.alipay.sofa.jraft.error.RaftError;
import com.alipay.sofa.jraft.rpc.RpcRequests.AppendEntriesRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.AppendEntriesResponse;
import com.alipay.sofa.jraft.rpc.RpcRequests.ErrorResponse;
import com.alipay.sofa.jraft.rpc.RpcRequests.GetFileRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.GetFileResponse;
import com.alipay.sofa.jraft.rpc.RpcRequests.InstallSnapshotRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.InstallSnapshotResponse;
import com.alipay.sofa.jraft.rpc.RpcRequests.RequestVoteRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.RequestVoteResponse;
import com.alipay.sofa.jraft.rpc.RpcRequests.TimeoutNowRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.TimeoutNowResponse;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;

/** JRaft's messages on the wire: a byte that gives the type, and then the protocol buffer. */
final class RaftMessages {
  /** A type's byte is its place here, so new ones go last. */
  private static final List<Message> TYPES =
      List.of(
          ErrorResponse.getDefaultInstance(),
          AppendEntriesRequest.getDefaultInstance(),
          AppendEntriesResponse.getDefaultInstance(),
          RequestVoteRequest.getDefaultInstance(),
          RequestVoteResponse.getDefaultInstance(),
          TimeoutNowRequest.getDefaultInstance(),
          TimeoutNowResponse.getDefaultInstance(),
          InstallSnapshotRequest.getDefaultInstance(),
          InstallSnapshotResponse.getDefaultInstance(),
          GetFileRequest.getDefaultInstance(),
          GetFileResponse.getDefaultInstance());

  private RaftMessages() {}

  static byte[] encode(Message message) {
    byte[] bytes = new byte[1 + message.getSerializedSize()];
    while (TYPES.get(bytes[0]).getClass() != message.getClass()) {
      bytes[0]++;
    }
    try {
      message.writeTo(CodedOutputStream.newInstance(bytes, 1, bytes.length - 1));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes;
  }

  /** What cannot be read becomes an error response. */
  static Message decode(ByteBuffer bytes) {
    int type = bytes.hasRemaining() ? bytes.get() : -1;
    if (type < 0 || type >= TYPES.size()) {
      return error(RaftError.EREQUEST, "The message has an unknown type");
    }
    try {
      return TYPES.get(type).getParserForType().parseFrom(bytes);
    } catch (InvalidProtocolBufferException e) {
      return error(RaftError.EREQUEST, "The message is malformed");
    }
  }

  static Message error(RaftError code, String text) {
    return ErrorResponse.newBuilder().setErrorCode(code.getNumber()).setErrorMsg(text).build();
  }
}
