/** The first start on a journal that comes from a backup or a salvage. */
@NullMarked
package io.postern.manager.restore;

import org.jspecify.annotations.NullMarked;
