/**
 * Message channels, which move a transmission queue's messages to another queue manager once and in
 * order.
 */
@NullMarked
package io.postern.manager.channel;

import org.jspecify.annotations.NullMarked;
