/**
 * The client's side of the protocol, as a state machine with no threads, locks or clock. Its caller
 * runs one call at a time, but for the few methods that say "at any time".
 */
@NullMarked
package io.postern.jms.client.protocol;

import org.jspecify.annotations.NullMarked;
