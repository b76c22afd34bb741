package io.postern.manager.operator;

import io.postern.transport.Refusal;
import java.util.function.Consumer;

/** Where the outcome of an operation goes. Exactly one of the two is called, once. */
public record Reply<T>(Consumer<T> answered, Consumer<Refusal> refused) {
  /** The same reply, with a task that runs before either outcome. */
  Reply<T> after(Runnable task) {
    return new Reply<>(
        answer -> {
          task.run();
          answered.accept(answer);
        },
        refusal -> {
          task.run();
          refused.accept(refusal);
        });
  }
}
