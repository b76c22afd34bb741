/** Links carry frames in order, over a socket or inside one JVM. */
@NullMarked
package io.postern.transport.link;

import org.jspecify.annotations.NullMarked;
