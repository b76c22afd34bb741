/** Runs the packaged executable as real processes, for this module's tests and for others'. */
package io.postern.server.testing;
