module shop {
  requires io.postern.provider;
  requires jakarta.messaging;
  requires java.naming;
}
