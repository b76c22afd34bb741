/** The six kinds of message. One that was received decodes each part on first use. */
@NullMarked
package io.postern.jms.message;

import org.jspecify.annotations.NullMarked;
