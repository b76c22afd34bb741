/** Auto-configuration for Spring Boot 3.5 and 4. What Boot 4 moved is referred to by name. */
@NullMarked
package io.postern.spring;

import org.jspecify.annotations.NullMarked;
