/**
 * A blocking client with no JMS in it. It drives the protocol's state machine, and owns the lock,
 * the waiting, the threads, the sockets and the real clock.
 */
@NullMarked
package io.postern.jms.client;

import org.jspecify.annotations.NullMarked;
