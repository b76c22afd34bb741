/** The queue manager as a program embeds it: start one, administer it, close it. */
@NullMarked
package io.postern.manager;

import org.jspecify.annotations.NullMarked;
