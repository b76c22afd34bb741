/** What a queue manager is doing now, as immutable data for consoles, metrics and tools. */
@NullMarked
package io.postern.manager.status;

import org.jspecify.annotations.NullMarked;
