/** The program bridge: a request names a program and a COMMAREA, and the reply returns it. */
@NullMarked
package io.postern.server.bridge;

import org.jspecify.annotations.NullMarked;
