/** The objects that an administrator defines, and the one table of their attributes. */
@NullMarked
package io.postern.manager.definition;

import org.jspecify.annotations.NullMarked;
