/**
 * A queue manager as one of a group's replicas: it follows the agreed log, and runs a core while it
 * leads.
 */
@NullMarked
package io.postern.replication;

import org.jspecify.annotations.NullMarked;
