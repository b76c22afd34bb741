package io.postern.frameworks;

import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyBoolean;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;

import java.io.IOException;
import java.io.UncheckedIOException;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/**
 * Holds a two-phase commit at one step, until the process's standard input ends.
 *
 * @param pauseAt such as "after prepare of database" or "before commit of postern"
 */
record Steps(String pauseAt) {
  /** The mock is not Serializable, or Narayana would write it to its log. */
  XAResource watch(String name, XAResource real) throws XAException {
    XAResource watched = mock(XAResource.class, delegatesTo(real));
    doAnswer(call -> call.getArgument(0) == watched).when(watched).isSameRM(any());
    doAnswer(
            call -> {
              int vote = real.prepare(call.getArgument(0));
              reach("after prepare of " + name);
              return vote;
            })
        .when(watched)
        .prepare(any());
    doAnswer(
            call -> {
              reach("before commit of " + name);
              real.commit(call.getArgument(0), call.getArgument(1));
              return null;
            })
        .when(watched)
        .commit(any(), anyBoolean());
    return watched;
  }

  private void reach(String step) {
    if (step.equals(pauseAt)) {
      System.out.println(Coordinator.PAUSED);
      try {
        System.in.readAllBytes();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
