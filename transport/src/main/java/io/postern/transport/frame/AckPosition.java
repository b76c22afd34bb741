package io.postern.transport.frame;

/**
 * One delivery of a consumer. As a cumulative acknowledgement it covers all tags up to and
 * including this one.
 */
public record AckPosition(int consumer, long tag) {}
