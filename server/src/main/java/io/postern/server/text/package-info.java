/** Text that passes through the operating system, in the encoding of the locale. */
@NullMarked
package io.postern.server.text;

import org.jspecify.annotations.NullMarked;
