/** Moves messages between Postern and another JMS provider, for {@code postern bridge}. */
@NullMarked
package io.postern.server.migration;

import org.jspecify.annotations.NullMarked;
