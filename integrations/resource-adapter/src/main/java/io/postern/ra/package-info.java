/** The resource adapter: pooled connections and message-driven beans in an application server. */
@NullMarked
package io.postern.ra;

import org.jspecify.annotations.NullMarked;
