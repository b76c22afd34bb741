/** The saved figures, and the tables and chart that are made from them. */
@NullMarked
package io.postern.benchmarks.report;

import org.jspecify.annotations.NullMarked;
