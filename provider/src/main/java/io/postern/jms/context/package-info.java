/** The simplified API, as a thin layer on the classic one. */
@NullMarked
package io.postern.jms.context;

import org.jspecify.annotations.NullMarked;
