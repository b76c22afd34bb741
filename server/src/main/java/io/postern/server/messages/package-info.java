/**
 * An operator's work on messages, as the command line and the console share it: browse, take, put
 * and move.
 */
@NullMarked
package io.postern.server.messages;

import org.jspecify.annotations.NullMarked;
