package io.postern.manager.definition;

/** The types of object, named as in MQSC. Names of objects are case-sensitive. */
public enum ObjectType {
  QMGR(48),
  QLOCAL(255),
  QREMOTE(255),
  QALIAS(255),
  QMODEL(255),
  TOPIC(48),
  SUB(255),
  CHANNEL(20),
  PROCESS(48),
  USER(255),
  AUTHINFO(48);

  private final int maxNameLength;

  ObjectType(int maxNameLength) {
    this.maxNameLength = maxNameLength;
  }

  /** Whether this is one of the four queue types, which share one name space. */
  public boolean isQueue() {
    return this == QLOCAL || this == QREMOTE || this == QALIAS || this == QMODEL;
  }

  /** The most characters that a name may have. */
  public int maxNameLength() {
    return maxNameLength;
  }

  /**
   * Returns the name if an object of this type may have it.
   *
   * @throws IllegalArgumentException with the cause, if it may not
   */
  public String checkName(String name) {
    String noun = isQueue() ? "queue" : name();
    if (name.isBlank()) {
      throw new IllegalArgumentException("a " + noun + " name cannot be blank");
    }
    if (name.length() > maxNameLength) {
      throw new IllegalArgumentException(
          "a %s name has at most %s characters, and this one has %s"
              .formatted(noun, maxNameLength, name.length()));
    }
    AttributeKind.refuseControlCharacters(name);
    for (int i = 0; i < name.length(); i++) {
      if (!allows(name.charAt(i))) {
        throw new IllegalArgumentException(
            "the %s name '%s' cannot contain '%c'%s"
                .formatted(
                    noun,
                    name,
                    name.codePointAt(i),
                    hasFreeNames() ? "" : "; use A-Z, a-z, 0-9 and . / _ % -"));
      }
    }
    return name;
  }

  /** Queues, subscriptions and users keep the names that they had on other brokers. */
  private boolean hasFreeNames() {
    return isQueue() || this == SUB || this == USER;
  }

  private boolean allows(char c) {
    if (hasFreeNames()) {
      // One starts the options of a destination URI, and the other is MQSC's wildcard.
      return c != '?' && c != '*';
    }
    return (c < 128 && Character.isLetterOrDigit(c)) || "./_%-".indexOf(c) >= 0;
  }
}
