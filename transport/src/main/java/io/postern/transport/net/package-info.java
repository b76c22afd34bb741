/** Transports carry frames in order, over a socket or inside one JVM. */
@NullMarked
package io.postern.transport.net;

import org.jspecify.annotations.NullMarked;
