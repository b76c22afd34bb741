/** Subscriptions, and the matching of topic strings to them. */
@NullMarked
package io.postern.manager.topic;

import org.jspecify.annotations.NullMarked;
