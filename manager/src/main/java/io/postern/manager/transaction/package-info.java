/** Transactions, local and XA. */
@NullMarked
package io.postern.manager.transaction;

import org.jspecify.annotations.NullMarked;
