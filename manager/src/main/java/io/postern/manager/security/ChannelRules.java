package io.postern.manager.security;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.state.Log;
import io.postern.manager.state.Register;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** The channel authentication records. Owned by the core's thread. */
public final class ChannelRules {
  static final String REGISTER = "channel-rules";

  private final Catalog catalog;
  private final Register<ChannelRule> rules;

  ChannelRules(Log log, Catalog catalog) {
    this.catalog = catalog;
    rules = new Register<>(log, REGISTER, ChannelRule::write, ChannelRule::read);
  }

  public Collection<ChannelRule> all() {
    return rules.entries().values();
  }

  /** The stored rule that this one would take the place of. */
  public @Nullable ChannelRule like(ChannelRule rule) {
    return rules.get(rule.key());
  }

  public void put(ChannelRule rule) {
    rules.put(rule.key(), rule);
    catalog.accessChanged();
  }

  public void remove(ChannelRule rule) {
    rules.remove(rule.key());
    catalog.accessChanged();
  }
}
