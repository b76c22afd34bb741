/** JMH benchmarks of single parts of Postern. */
@NullMarked
package io.postern.benchmarks.micro;

import org.jspecify.annotations.NullMarked;
