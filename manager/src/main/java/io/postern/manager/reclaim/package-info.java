/** Compaction: copying live records forward so that old journal segments can be deleted. */
@NullMarked
package io.postern.manager.reclaim;

import org.jspecify.annotations.NullMarked;
