/**
 * The objects that a queue manager has: those defined, which are durable, and temporary
 * destinations.
 */
@NullMarked
package io.postern.manager.catalog;

import org.jspecify.annotations.NullMarked;
