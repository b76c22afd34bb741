/** The classic API: connections, sessions, producers, consumers and browsers, with their rules. */
@NullMarked
package io.postern.jms.session;

import org.jspecify.annotations.NullMarked;
