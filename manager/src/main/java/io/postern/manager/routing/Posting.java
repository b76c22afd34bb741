package io.postern.manager.routing;

import io.postern.manager.topic.Party;
import io.postern.transport.message.Envelope;

/** A message that has passed every check of its route, in the form in which it will be stored. */
public record Posting(Envelope message, Route route, Party sender) {}
