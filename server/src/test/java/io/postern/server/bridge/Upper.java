package io.postern.server.bridge;

import java.util.Locale;

/** The manual's example. */
public final class Upper implements Program {
  @Override
  public void run(Call call) {
    String text = new String(call.commarea().array(), call.charset());
    call.commarea().put(text.toUpperCase(Locale.ROOT).getBytes(call.charset()));
  }
}
