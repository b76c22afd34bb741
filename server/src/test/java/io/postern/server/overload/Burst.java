package io.postern.server.overload;

/** Some messages of one shape for one destination. */
record Burst(Destinations.Target target, Shape shape, int count) {}
