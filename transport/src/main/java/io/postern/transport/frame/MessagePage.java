package io.postern.transport.frame;

import java.util.List;

/**
 * Some selected messages, in the order of delivery. The next page is the one after the last key.
 *
 * @param more whether another selected message follows
 * @param upTo marks the latest message that had arrived, as {@link ActionResult#upTo} does
 * @param delaysElapsed how many of the queue's scheduled messages have fallen due since the queue
 *     manager started. If it differs between two pages, some have changed their place.
 */
public record MessagePage(
    List<ListedMessage> messages, boolean more, String upTo, long delaysElapsed) {}
