/** Triggering: a message on an initiation queue whenever a queue has work and no program. */
@NullMarked
package io.postern.manager.trigger;

import org.jspecify.annotations.NullMarked;
