/** Ways into a running queue manager that only Postern's own modules take. */
@NullMarked
package io.postern.manager.internal;

import org.jspecify.annotations.NullMarked;
