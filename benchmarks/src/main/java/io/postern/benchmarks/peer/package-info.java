/** The servers that Postern is measured beside. They listen on loopback alone. */
@NullMarked
package io.postern.benchmarks.peer;

import org.jspecify.annotations.NullMarked;
