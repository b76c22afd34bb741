/** Measurements of Postern beside its peers, each server in a JVM of its own on loopback. */
@NullMarked
package io.postern.benchmarks;

import org.jspecify.annotations.NullMarked;
