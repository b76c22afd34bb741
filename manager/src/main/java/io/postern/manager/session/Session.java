package io.postern.manager.session;

import com.carrotsearch.hppc.IntObjectHashMap;
import io.postern.manager.queue.Fate;
import io.postern.manager.queue.Filter;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.routing.Route;
import io.postern.manager.session.Receipts.Progress;
import io.postern.manager.state.Log;
import io.postern.manager.state.Slots;
import io.postern.manager.topic.Subscription;
import io.postern.manager.transaction.Branches;
import io.postern.manager.transaction.UnitOfWork;
import io.postern.manager.turn.Outbox;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Resumed;
import io.postern.transport.frame.ManagerFrame.XaResult;
import io.postern.transport.frame.Mark;
import io.postern.transport.frame.SessionFrame;
import io.postern.transport.frame.SessionFrame.CloseConsumer;
import io.postern.transport.frame.SessionFrame.Credit;
import io.postern.transport.frame.SessionFrame.Drain;
import io.postern.transport.frame.SessionFrame.Notice;
import io.postern.transport.frame.SessionFrame.OpenConsumer;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.frame.SessionFrame.Recall;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.frame.SessionFrame.Settle;
import io.postern.transport.frame.SessionFrame.Xa;
import io.postern.transport.frame.Source;
import io.postern.transport.frame.XaStep;
import io.postern.transport.message.Envelope;
import java.util.List;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/** One session of a client: its consumers and its unit of work. Owned by the core's thread. */
final class Session {
  private static final int MAX_CONSUMERS = 10_000;

  private final Services services;
  private final ConsumerIndex index;
  private final Log log;
  private final Client client;
  private final Outbox outbox;
  private final Progress progress;
  private final UnitOfWork work = new UnitOfWork();
  private final Sends sends;
  private final IntObjectHashMap<Consumer> consumers = new IntObjectHashMap<>();

  Session(Connections connections, Client client, Outbox outbox, Progress progress) {
    services = connections.services();
    index = connections.consumers();
    this.client = client;
    this.outbox = outbox;
    this.progress = progress;
    log = services.log();
    sends = new Sends(services, connections.checkedRoutes(), client, outbox, progress, work);
  }

  int consumerCount() {
    return consumers.size();
  }

  /** Ends the consumers that have lost their authority. */
  void review() {
    for (var consumer : consumers.values()) {
      consumer.value.review(client.permits(), client.party());
    }
  }

  boolean takesAsItIs(Envelope message) {
    return sends.takesAsItIs(message);
  }

  void refuseSkipped(Send send, Refusal why) {
    sends.refuseSkipped(send, why);
  }

  void handle(SessionFrame frame) {
    if (frame instanceof Send send) {
      sends.send(send);
    } else if (frame instanceof Credit credit) {
      Consumer consumer = consumers.get(credit.consumer());
      if (consumer != null) {
        consumer.grant(credit.messages(), credit.bytes());
      }
    } else if (frame instanceof Drain drain) {
      drain(drain);
    } else if (frame instanceof Xa xa) {
      XaResult result = answer(xa);
      outbox.sendAfter(xa.step().isInMemory() ? 0 : log.last(), result);
    } else if (frame instanceof OpenSession open) {
      if (open.request() != Frame.NO_REQUEST) {
        Resumed resumed = progress.answer(open.request());
        outbox.sendAfter(resumed.known() ? log.last() : 0, resumed);
      }
    } else {
      perform(frame);
    }
  }

  /** Does what is answered with a plain yes or no, once whatever it wrote is durable. */
  private void perform(SessionFrame frame) {
    long before = log.last();
    Refusal refused = null;
    try {
      change(frame);
    } catch (Refusal refusal) {
      refused = refusal;
    }
    int request = frame.request();
    if (request != Frame.NO_REQUEST) {
      outbox.sendAfter(
          log.writtenSince(before),
          refused == null ? new Done(request) : Refused.of(request, refused));
    } else if (refused != null) {
      client.cutOff(refused);
    }
  }

  private void change(SessionFrame frame) {
    if (frame instanceof Settle settle) {
      settle(settle);
    } else if (frame instanceof OpenConsumer open) {
      openConsumer(open);
    } else if (frame instanceof Recall recall) {
      recall(consumers.get(recall.taken().consumer()), recall.taken());
    } else if (frame instanceof CloseConsumer close) {
      Consumer consumer = consumers.remove(close.taken().consumer());
      if (consumer != null) {
        recall(consumer, close.taken());
        consumer.close();
        forget(consumer);
      }
    } else if (frame instanceof Notice notice) {
      notice(notice);
    } else {
      end();
      progress.forget();
    }
  }

  private void recall(@Nullable Consumer consumer, Mark taken) {
    if (consumer != null) {
      consumer.recall(taken.tag(), Fate.UNSEEN);
    }
  }

  /** With no such consumer it is a barrier, and a sender's means of flow control. */
  private void drain(Drain drain) {
    Consumer consumer = consumers.get(drain.consumer());
    if (consumer != null) {
      consumer.drain(drain.request());
    } else {
      outbox.sendAfter(sends.unawaitedPosition(), new Done(drain.request()));
    }
  }

  private void openConsumer(OpenConsumer open) {
    if (consumers.size() >= MAX_CONSUMERS || consumers.containsKey(open.consumer())) {
      throw Reason.HANDLE_NOT_AVAILABLE.because(
          "A session may have " + MAX_CONSUMERS + " consumers, each with a number of its own");
    }
    long bytes = Consumer.heapBytesOf(open.source());
    client
        .handles()
        .charge(
            bytes,
            open.source().selector().isEmpty()
                ? "another consumer"
                : "a consumer with this selector");
    try {
      attach(open);
    } catch (Refusal refusal) {
      client.handles().release(bytes);
      throw refusal;
    }
  }

  private void forget(Consumer consumer) {
    index.remove(consumer);
    client.handles().release(Consumer.heapBytesOf(consumer.source()));
  }

  private void attach(OpenConsumer open) {
    Source source = open.source();
    boolean browsing = source.mode() == Source.Mode.BROWSE;
    client.permits().checkRead(source, client.party().connection());
    Filter filter = Filter.parse(source.selector());
    Route route =
        services.resolver().forReading(source.address(), client.party().connection(), browsing);
    LocalQueue queue = route.queue();
    if (queue == null ? browsing : !browsing && source.mode() != Source.Mode.CONSUME) {
      throw Reason.OPTION_NOT_VALID_FOR_TYPE.because(
          "Only a queue can be browsed, and only a topic subscribed to: " + source.address());
    }
    Subscription subscription = null;
    if (queue == null) {
      client.permits().checkSubscription(services.subscriptions().find(source, client.party()));
      subscription = services.subscriptions().open(source.at(route.target()), client.party());
      queue = subscription.queue();
      filter = Filter.ALL;
    }
    Consumer consumer = new Consumer(services, outbox, work, open, filter, queue, subscription);
    queue.attach(consumer);
    consumers.put(open.consumer(), consumer);
    index.add(consumer);
    outbox.serveConsumer();
  }

  private void notice(Notice notice) {
    Mark delivery = notice.delivery();
    switch (notice.event()) {
      case SEEN -> {
        Consumer consumer = consumers.get(delivery.consumer());
        if (consumer != null) {
          consumer.seen(delivery.tag());
        }
      }
      case EXPIRED -> {
        Consumer consumer = consumers.get(delivery.consumer());
        if (consumer != null) {
          consumer.expireIfDue(
              delivery.tag(), client.hello().agreedVersion() < Frame.CLOCK_VERSION);
        }
      }
      case ADOPTED -> {
        int slot = client.extract(delivery);
        if (slot != Slots.NONE) {
          work.take(slot);
        } else {
          work.doom(Reason.BACKED_OUT.because("The message went back to its queue first"));
        }
      }
    }
  }

  /** Gives up one delivery, if it is one of this session's. */
  int extract(Mark delivery) {
    Consumer consumer = consumers.get(delivery.consumer());
    return consumer == null ? Slots.NONE : consumer.extract(delivery.tag());
  }

  private void gather(List<Mark> taken) {
    for (Mark mark : taken) {
      Consumer consumer = consumers.get(mark.consumer());
      if (consumer != null) {
        consumer.moveTaken(mark.tag());
      }
    }
  }

  private void settle(Settle settle) {
    gather(settle.taken());
    switch (settle.outcome()) {
      case ACKNOWLEDGE -> services.transactions().acknowledge(work);
      case ROLLBACK -> services.transactions().rollback(work);
      case COMMIT -> commit(settle.sequence());
    }
  }

  private void commit(long sequence) {
    if (work.isEmpty()) {
      progress.reach(sequence, false);
      return;
    }
    try {
      services.transactions().commit(work, () -> progress.reachDurably(sequence));
    } catch (Refusal rolledBack) {
      progress.refuse(sequence);
      throw rolledBack;
    }
  }

  private XaResult answer(Xa xa) {
    Branches branches = services.branches();
    if (xa.step() != XaStep.START && !client.permits().mayActFor(branches.userOf(xa.branch()))) {
      client.permits().logRefusedBranch();
      // Any other code would let a transaction manager take the branch for finished.
      return new XaResult(xa.request(), XAException.XAER_RMFAIL);
    }
    int code =
        switch (xa.step()) {
          case START -> branches.start(xa.branch(), client.party(), xa.timeoutSeconds());
          case JOIN -> branches.join(xa.branch());
          case END, FAIL -> {
            gather(xa.taken());
            yield branches.end(xa.branch(), work, xa.step() == XaStep.FAIL);
          }
          case PREPARE -> branches.prepare(xa.branch());
          case COMMIT -> progress.answerCommit(xa.branch(), branches.commit(xa.branch()));
          case COMMIT_ONE_PHASE ->
              branches.commitInOnePhase(xa.branch(), () -> progress.reachDurably(xa.sequence()));
          case ROLLBACK -> branches.rollback(xa.branch());
          case FORGET -> branches.forget(xa.branch());
        };
    if (xa.step() == XaStep.COMMIT_ONE_PHASE && !progress.isPast(xa.sequence())) {
      progress.refuse(xa.sequence());
    }
    return new XaResult(xa.request(), code);
  }

  /** Its link is gone. */
  void lose() {
    end();
    progress.leave();
  }

  private void end() {
    for (var consumer : consumers.values()) {
      consumer.value.abandon();
      forget(consumer.value);
    }
    consumers.clear();
    client.handles().release(HandleMemory.SESSION_BYTES);
    services.transactions().rollback(work);
  }
}
