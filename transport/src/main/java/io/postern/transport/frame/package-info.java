/** The core's API: every frame that a client, a queue manager or a channel partner may send. */
@NullMarked
package io.postern.transport.frame;

import org.jspecify.annotations.NullMarked;
