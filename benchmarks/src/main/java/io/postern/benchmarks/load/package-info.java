/** The workloads and their driver, which runs on a product's class path and knows only JMS. */
@NullMarked
package io.postern.benchmarks.load;

import org.jspecify.annotations.NullMarked;
