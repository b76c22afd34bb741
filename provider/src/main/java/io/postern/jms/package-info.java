/** The public API: connection factories, destinations and the unknown-outcome exceptions. */
@NullMarked
package io.postern.jms;

import org.jspecify.annotations.NullMarked;
