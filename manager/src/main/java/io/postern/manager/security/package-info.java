/** Authentication, channel rules and authority checks. */
@NullMarked
package io.postern.manager.security;

import org.jspecify.annotations.NullMarked;
