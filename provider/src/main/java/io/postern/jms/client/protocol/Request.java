package io.postern.jms.client.protocol;

import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Refused;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The completion of a request. Other threads may ask whether it is done, and then read it. */
public final class Request {
  /** Stands for a request that had no need to be made. */
  public static final Request NONE = answered(new Done(NO_REQUEST));

  private @Nullable Consumer<Request> callbacks;
  private @Nullable ManagerFrame answer;
  private @Nullable RuntimeException failure;
  private volatile boolean done;
  private volatile @Nullable Runnable wakeUp;

  static Request answered(@Nullable ManagerFrame answer) {
    Request request = new Request();
    request.complete(answer);
    return request;
  }

  /** Adds a step that runs at completion, before a waiter can see the request as done. */
  public Request then(Consumer<Request> callback) {
    if (done) {
      callback.accept(this);
    } else {
      callbacks = callbacks == null ? callback : callbacks.andThen(callback);
    }
    return this;
  }

  /** As {@link #then}, for one kind of answer. */
  public <T extends ManagerFrame> Request on(Class<T> kind, Consumer<T> callback) {
    return then(
        request -> {
          if (kind.isInstance(answer)) {
            callback.accept(kind.cast(answer));
          }
        });
  }

  /** Sets how to wake the one waiter, at any time. The waiter then checks {@link #isDone}. */
  public void wakeWith(Runnable task) {
    wakeUp = task;
  }

  /** Ends the request, with null if the transport was lost before it was answered. */
  public void complete(@Nullable ManagerFrame frame) {
    answer = frame;
    if (callbacks != null) {
      callbacks.accept(this);
    }
    done = true;
    Runnable task = wakeUp;
    if (task != null) {
      task.run();
    }
  }

  /** Ends a request that cannot be written. */
  public void fail(RuntimeException why) {
    failure = why;
    complete(null);
  }

  public boolean isDone() {
    return done;
  }

  /** Null if no answer came. */
  public @Nullable ManagerFrame answer() {
    return answer;
  }

  /** As {@link #answer}, but throws a refusal or a failure. */
  public @Nullable ManagerFrame result() {
    if (failure != null) {
      throw failure;
    } else if (answer instanceof Refused refused) {
      throw refused.refusal();
    }
    return answer;
  }
}
