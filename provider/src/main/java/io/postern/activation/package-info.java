/** Starts listeners, and other programs, when a trigger says that their queue has messages. */
@NullMarked
package io.postern.activation;

import org.jspecify.annotations.NullMarked;
