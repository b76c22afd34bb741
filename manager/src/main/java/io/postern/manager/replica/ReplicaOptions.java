package io.postern.manager.replica;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What makes a queue manager one of a group's replicas.
 *
 * @param advertised its own address, or null to find that by its port
 */
public record ReplicaOptions(
    List<ReplicaAddress> replicas, Path keyFile, @Nullable ReplicaAddress advertised) {}
