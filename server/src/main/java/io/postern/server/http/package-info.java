/** What is served on the HTTP port: the console, its data, the metrics and the health check. */
@NullMarked
package io.postern.server.http;

import org.jspecify.annotations.NullMarked;
