/**
 * The budget to which a queue manager and its transports charge all memory that clients can use up.
 */
@NullMarked
package io.postern.transport.memory;

import org.jspecify.annotations.NullMarked;
