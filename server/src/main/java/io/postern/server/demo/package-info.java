/** The demonstration: three parts, each of which checks what it shows. */
@NullMarked
package io.postern.server.demo;

import org.jspecify.annotations.NullMarked;
