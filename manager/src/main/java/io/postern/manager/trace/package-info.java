/** Who did what to a message: a bounded trace in memory, and a log that no flood can overrun. */
@NullMarked
package io.postern.manager.trace;

import org.jspecify.annotations.NullMarked;
