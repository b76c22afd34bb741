/**
 * What an operator does with messages: list, read, delete, move, replay and import them. Frames and
 * MQSC both come here.
 */
@NullMarked
package io.postern.manager.operator;

import org.jspecify.annotations.NullMarked;
