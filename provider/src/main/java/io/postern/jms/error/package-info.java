/** The exceptions of JMS for the failures of the client below it. */
@NullMarked
package io.postern.jms.error;

import org.jspecify.annotations.NullMarked;
