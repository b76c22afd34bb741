/**
 * What a queue manager knows of the group that it is a replica in. The replication module provides
 * it.
 */
@NullMarked
package io.postern.manager.replica;

import org.jspecify.annotations.NullMarked;
