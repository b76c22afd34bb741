/**
 * The layer that keeps a connection alive through outages. Like the protocol that it wraps, it has
 * no threads, locks or clock.
 */
@NullMarked
package io.postern.jms.client.reconnect;

import org.jspecify.annotations.NullMarked;
