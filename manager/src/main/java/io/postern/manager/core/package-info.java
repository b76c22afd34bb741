/** The single-writer core, put together, and the event loop that runs it. */
@NullMarked
package io.postern.manager.core;

import org.jspecify.annotations.NullMarked;
