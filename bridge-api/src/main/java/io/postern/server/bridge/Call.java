package io.postern.server.bridge;

import java.nio.ByteBuffer;
import java.nio.charset.Charset;

/**
 * One request, as its program sees it.
 *
 * @param program the name, without padding
 * @param commarea a buffer over a whole array, in the request's byte order. All of it is returned,
 *     wherever its position is left.
 * @param charset that of the request's text. The bridge converts nothing.
 * @param user who sent the request, as the queue manager knows; empty if anonymous
 */
public record Call(
    String program, ByteBuffer commarea, Charset charset, String user, UnitOfWork unit) {}
