/** Running MQSC commands against the core. */
@NullMarked
package io.postern.manager.admin;

import org.jspecify.annotations.NullMarked;
