/** Converts between the bytes of an AMQP delivery and Postern's message format, both ways. */
@NullMarked
package io.postern.amqp.message;

import org.jspecify.annotations.NullMarked;
