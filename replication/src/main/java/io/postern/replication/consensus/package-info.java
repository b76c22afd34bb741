/** What a replica needs of a consensus engine: an agreed log, a leader, and a list of replicas. */
@NullMarked
package io.postern.replication.consensus;

import org.jspecify.annotations.NullMarked;
