package io.postern.replication.consensus;

/** A replica's identity: the host and port at which clients and the other replicas reach it. */
public record ReplicaAddress(String host, int port) {
  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
