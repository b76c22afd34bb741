/** The names and URIs of destinations, and the objects that stand for them. */
@NullMarked
package io.postern.jms.destination;

import org.jspecify.annotations.NullMarked;
