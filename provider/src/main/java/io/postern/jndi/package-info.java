/** JNDI: a context made from properties, and the factory that turns references into objects. */
@NullMarked
package io.postern.jndi;

import org.jspecify.annotations.NullMarked;
