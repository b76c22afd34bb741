/** A queue manager's status as Micrometer meters, in the text that Prometheus reads. */
@NullMarked
package io.postern.server.http.metrics;

import org.jspecify.annotations.NullMarked;
