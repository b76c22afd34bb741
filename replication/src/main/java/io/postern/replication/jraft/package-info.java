/**
 * Consensus on SOFAJRaft, which does the elections and the log matching. This package gives it
 * storage and connections, forms the group, and decides who may vote.
 */
@NullMarked
package io.postern.replication.jraft;

import org.jspecify.annotations.NullMarked;
