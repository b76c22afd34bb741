/**
 * Connections between replicas. Each replica dials every other, proves that it has the group's key,
 * says who it is, and then sends requests, whose content is the engine's.
 */
@NullMarked
package io.postern.replication.peer;

import org.jspecify.annotations.NullMarked;
