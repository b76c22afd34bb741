/** The protocol client: requests, sends, deliveries and reconnection, below the rules of JMS. */
@NullMarked
package io.postern.jms.client;

import org.jspecify.annotations.NullMarked;
