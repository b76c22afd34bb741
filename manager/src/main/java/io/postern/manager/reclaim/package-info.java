/** Giving the journal's space back. */
@NullMarked
package io.postern.manager.reclaim;

import org.jspecify.annotations.NullMarked;
