/** The message format. A sender encodes a message once, and those bytes travel and are stored. */
@NullMarked
package io.postern.transport.message;

import org.jspecify.annotations.NullMarked;
