/** The journal: an ordered, durable log. It knows records and segments, and nothing of queues. */
@NullMarked
package io.postern.store;

import org.jspecify.annotations.NullMarked;
