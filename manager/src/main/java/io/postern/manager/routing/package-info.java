/**
 * Name resolution and the putting of messages, with the dead letters and reports that follow from
 * it.
 */
@NullMarked
package io.postern.manager.routing;

import org.jspecify.annotations.NullMarked;
