/** The load that {@code postern perf} puts on a queue manager. */
@NullMarked
package io.postern.server.perf;

import org.jspecify.annotations.NullMarked;
