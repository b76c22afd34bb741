/**
 * The core's interface to the outside: clocks, timers, work on other threads, and output that waits
 * for durability.
 */
@NullMarked
package io.postern.manager.turn;

import org.jspecify.annotations.NullMarked;
