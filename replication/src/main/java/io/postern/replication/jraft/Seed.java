package io.postern.replication.jraft;

import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * The state with which this replica would found a group. It is ignored once it has joined one.
 *
 * @param hasData whether that is existing data. Such a replica founds the group, and joins no
 *     other.
 * @param snapshot writes that state to a folder, as {@link StateMachine#save} does. After a crash
 *     it may be asked again.
 */
public record Seed(
    boolean hasData, Function<Path, CompletableFuture<Map<String, String>>> snapshot) {}
