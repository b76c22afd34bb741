/** Starts the operating-system programs that process definitions name. */
@NullMarked
package io.postern.server.monitor;

import org.jspecify.annotations.NullMarked;
