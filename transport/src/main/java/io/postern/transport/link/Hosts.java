package io.postern.transport.link;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The hosts of a URL, and which of them answered last. One thread calls it at a time. */
public final class Hosts {
  private final List<InetSocketAddress> hosts;
  private int preferred;

  public Hosts(Url url) {
    hosts = url.hosts();
  }

  /**
   * Tries each host once, starting with the one that last answered, since that one knows how calls
   * in flight ended. Names are looked up on this thread, where a slow name server holds up no loop.
   *
   * @throws Refusal with what went wrong at each, or at once if one answers and refuses
   */
  public <T> T reach(Function<InetSocketAddress, T> attempt) {
    List<String> faults = new ArrayList<>();
    Reason reason = Reason.HOST_NOT_AVAILABLE;
    for (int tried = 0; tried < hosts.size(); tried++) {
      int index = (preferred + tried) % hosts.size();
      InetSocketAddress host = hosts.get(index);
      try {
        T reached = attempt.apply(new InetSocketAddress(host.getHostString(), host.getPort()));
        preferred = index;
        return reached;
      } catch (Refusal refusal) {
        if (refusal.reason().kind() != Reason.Kind.CONNECTION) {
          throw refusal;
        }
        reason = refusal.reason();
        faults.add(refusal.text());
      }
    }
    throw reason.because(String.join(" ", faults));
  }
}
