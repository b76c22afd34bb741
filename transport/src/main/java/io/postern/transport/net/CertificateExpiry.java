package io.postern.transport.net;

import io.postern.transport.Printable;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;

/** When a certificate in one of the stores is valid. */
public record CertificateExpiry(Store store, String subject, Instant notBefore, Instant notAfter) {
  private static final Duration LONGEST_NOTICE = Duration.ofDays(30);

  /** Where a certificate is. */
  public enum Store {
    KEY,
    TRUST;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static CertificateExpiry of(Store store, X509Certificate certificate) {
    return new CertificateExpiry(
        store,
        certificate.getSubjectX500Principal().getName(),
        certificate.getNotBefore().toInstant(),
        certificate.getNotAfter().toInstant());
  }

  /** Leaves out those that have been renewed: their store has a later one with the same subject. */
  static List<CertificateExpiry> latestOfEach(List<CertificateExpiry> all) {
    Map<List<?>, CertificateExpiry> latest = new LinkedHashMap<>();
    for (CertificateExpiry one : all) {
      latest.merge(
          List.of(one.store, one.subject),
          one,
          BinaryOperator.maxBy(Comparator.comparing(CertificateExpiry::notAfter)));
    }
    return List.copyOf(latest.values());
  }

  /**
   * What to tell an operator in the last 30 days. Tools renew a short-lived certificate when a
   * third of its life is left, so the notice is never more than a quarter.
   */
  public Optional<String> warning(Instant now) {
    Duration quarter = Duration.between(notBefore, notAfter).dividedBy(4);
    if (now.isBefore(notAfter.minus(Collections.min(List.of(LONGEST_NOTICE, quarter))))) {
      return Optional.empty();
    }
    return Optional.of(
        "The certificate of %s in the %s store %s at %s. Renew it, and run REFRESH SECURITY TYPE(SSL)"
            .formatted(
                Printable.of(subject),
                store,
                now.isAfter(notAfter) ? "expired" : "expires",
                notAfter));
  }
}
