/** What an application names: the connection factories, the destinations and one exception. */
@NullMarked
package io.postern.jms;

import org.jspecify.annotations.NullMarked;
