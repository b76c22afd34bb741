package io.postern.manager.routing;

import io.postern.manager.topic.ClientIdentity;
import io.postern.transport.message.Envelope;

/** A message that has passed every check of its route, in the form in which it will be stored. */
public record RoutedMessage(Envelope message, Route route, ClientIdentity sender) {}
