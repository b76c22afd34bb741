/** The command line: one class for each command. */
@NullMarked
package io.postern.server;

import org.jspecify.annotations.NullMarked;
