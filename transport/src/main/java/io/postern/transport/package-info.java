/** What both ends of a link share: reason codes, refusals and the encoding of fields. */
@NullMarked
package io.postern.transport;

import org.jspecify.annotations.NullMarked;
