/** Gives a JUnit Jupiter test its own queue manager. Start at {@link WithQueueManager}. */
@NullMarked
package io.postern.junit;

import org.jspecify.annotations.NullMarked;
