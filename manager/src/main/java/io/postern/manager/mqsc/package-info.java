/** MQSC, the language in which an administrator defines and inspects a queue manager's objects. */
@NullMarked
package io.postern.manager.mqsc;

import org.jspecify.annotations.NullMarked;
