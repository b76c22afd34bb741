/** Small programs to copy. Each is one file, which docs/samples.md shows how to run. */
@NullMarked
package io.postern.samples;

import org.jspecify.annotations.NullMarked;
