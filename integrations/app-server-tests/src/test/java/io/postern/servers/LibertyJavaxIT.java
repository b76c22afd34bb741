package io.postern.servers;

/** Open Liberty with jms-2.0, the javax adapter, and the shop with its packages renamed. */
class LibertyJavaxIT extends LibertyIT {
  @Override
  Flavour flavour() {
    return new Flavour(
        "features-javax.xml", "postern-resource-adapter-javax.rar", Installation.JAVAX_CLASSES);
  }

  @Override
  String jmsVersion() {
    return "2.0";
  }
}
