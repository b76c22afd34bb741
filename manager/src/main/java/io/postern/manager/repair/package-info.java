/** Work on a data folder from outside its queue manager: backup, restore, check and salvage. */
@NullMarked
package io.postern.manager.repair;

import org.jspecify.annotations.NullMarked;
