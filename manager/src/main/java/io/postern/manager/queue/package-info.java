/**
 * Local queues: the order of their messages, dispatch to readers, redelivery, expiry and the cache
 * of bodies.
 */
@NullMarked
package io.postern.manager.queue;

import org.jspecify.annotations.NullMarked;
