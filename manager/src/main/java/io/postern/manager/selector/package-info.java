/** Message selectors: the language of section 3.8.1 of the Jakarta Messaging specification. */
@NullMarked
package io.postern.manager.selector;

import org.jspecify.annotations.NullMarked;
