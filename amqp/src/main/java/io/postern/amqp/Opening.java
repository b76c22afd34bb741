package io.postern.amqp;

/**
 * The request by which a session or link opens. The wait for its answer keeps the endpoint in
 * memory. If the client ends the endpoint first, nothing is charged for that, so the connection
 * reads no more until the answer has come. Owned by the socket's event loop.
 */
final class Opening {
  private final CoreClient core;
  private boolean awaited;
  private boolean abandoned;

  Opening(CoreClient core) {
    this.core = core;
  }

  /** Wraps the answer to a request that is about to be made. */
  CoreClient.Answer await(CoreClient.Answer answer) {
    awaited = true;
    return refusal -> {
      awaited = false;
      if (abandoned) {
        abandoned = false;
        core.addAbandoned(-1);
      }
      answer.answered(refusal);
    };
  }

  /** The endpoint has ended. */
  void abandon() {
    if (awaited && !abandoned) {
      abandoned = true;
      core.addAbandoned(1);
    }
  }
}
