/** Who may connect, and as whom. */
@NullMarked
package io.postern.manager.security;

import org.jspecify.annotations.NullMarked;
