/** What both ends of a transport share: reason codes, refusals and the encoding of fields. */
@NullMarked
package io.postern.transport;

import org.jspecify.annotations.NullMarked;
