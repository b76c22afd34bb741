/** Durable state: the journal's records, and the tables that applying them builds. */
@NullMarked
package io.postern.manager.state;

import org.jspecify.annotations.NullMarked;
