/** How frames are written on a socket. Nothing that is stored may depend on it. */
@NullMarked
package io.postern.transport.codec;

import org.jspecify.annotations.NullMarked;
