/**
 * What the core has of the outside world: time, work done off its thread, and frames sent once they
 * are safe to send.
 */
@NullMarked
package io.postern.manager.turn;

import org.jspecify.annotations.NullMarked;
