package io.postern.transport.net;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The hosts of a URL, and the address that answered last. One thread calls it at a time. */
public final class HostList {
  private final HostRotation rotation;
  private final Function<InetSocketAddress, List<InetSocketAddress>> resolver;

  private @Nullable InetSocketAddress last;

  /** The addresses that the last address's host name resolved to at that time. */
  private List<InetSocketAddress> listedWithLast = List.of();

  /** One try at one address. It throws a {@link Refusal} if it fails. */
  public interface Attempt<T> {
    /**
     * Tries an address.
     *
     * @param isOtherAddress whether another address answered last. A new one that has replaced it
     *     under the same host name counts as the same.
     */
    T at(InetSocketAddress address, boolean isOtherAddress);
  }

  public HostList(Url url) {
    this(url, HostList::addressesOf);
  }

  public HostList(Url url, Function<InetSocketAddress, List<InetSocketAddress>> resolver) {
    this.resolver = resolver;
    rotation = new HostRotation(url.hosts());
  }

  public HostRotation rotation() {
    return rotation;
  }

  /**
   * Looks up every address of a host, which can be slow. An unknown name gives one address that is
   * unresolved, and that {@link Sockets} refuses by name.
   */
  public static List<InetSocketAddress> addressesOf(InetSocketAddress host) {
    try {
      return Arrays.stream(InetAddress.getAllByName(host.getHostString()))
          .map(address -> new InetSocketAddress(address, host.getPort()))
          .toList();
    } catch (UnknownHostException e) {
      return List.of(host);
    }
  }

  /** As {@link #connect(Attempt)}, where any address will do. */
  public <T> T connect(Function<InetSocketAddress, T> attempt) {
    return connect((address, isOtherAddress) -> attempt.apply(address));
  }

  /**
   * Tries each address of each host once. The order is the {@link HostRotation}'s. Names are
   * resolved on this thread, so slow DNS blocks no event loop.
   *
   * @throws Refusal with what went wrong at each, or at once if one answers and refuses
   */
  public <T> T connect(Attempt<T> attempt) {
    Set<String> faults = new LinkedHashSet<>();
    Reason reason = Reason.HOST_NOT_AVAILABLE;
    rotation.beginRound();
    for (InetSocketAddress host = rotation.next(); host != null; host = rotation.next()) {
      List<InetSocketAddress> addresses = new ArrayList<>(resolver.apply(host));
      boolean listsLast = last != null && addresses.remove(last);
      if (listsLast) {
        addresses.add(0, last);
      }
      for (InetSocketAddress address : addresses) {
        boolean replacesLast =
            !listsLast && rotation.isLast(host) && !listedWithLast.contains(address);
        boolean same =
            last == null || address.equals(last) || replacesLast || rotation.isOwnReplica(host);
        try {
          T reached = attempt.at(address, !same);
          rotation.reached(host);
          last = address;
          listedWithLast = addresses;
          return reached;
        } catch (Refusal refusal) {
          if (refusal.reason().category() != Reason.Category.CONNECTION) {
            throw refusal;
          }
          reason = refusal.reason();
          faults.add(refusal.text());
        }
      }
    }
    throw reason.because(String.join(" ", faults));
  }
}
