/**
 * AMQP 1.0 on a queue manager's port. It turns a client's performatives into the core's frames, so
 * logins, authority, limits and durability are the core's.
 */
@NullMarked
package io.postern.amqp;

import org.jspecify.annotations.NullMarked;
