/** Connections, sessions and contexts that a transaction manager enlists, and their resource. */
@NullMarked
package io.postern.jms.xa;

import org.jspecify.annotations.NullMarked;
