package io.postern.manager.session;

import java.util.UUID;

/** A connection, as an operator sees it. Texts that do not apply are empty. */
public record ConnectionStatus(
    UUID id,
    String peer,
    String user,
    String application,
    String channel,
    String clientId,
    int sessions,
    int consumers,
    String protocol) {}
