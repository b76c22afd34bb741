/** The queue manager's side of a client: connections, sessions and consumers. */
@NullMarked
package io.postern.manager.session;

import org.jspecify.annotations.NullMarked;
