/** Connects the public conformance suites to a real queue manager, a fresh one for each test. */
@NullMarked
package io.postern.tck;

import org.jspecify.annotations.NullMarked;
