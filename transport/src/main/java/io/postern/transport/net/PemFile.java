package io.postern.transport.net;

import static io.postern.transport.net.Der.SEQUENCE;
import static io.postern.transport.net.Der.der;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.interfaces.ECPublicKey;
import java.security.interfaces.RSAKey;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/**
 * A file of certificates and keys in PEM (RFC 7468). The JDK decodes what each block holds. Netty's
 * reader would need Bouncy Castle for the key forms that cert-manager writes.
 */
final class PemFile {
  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----(.*?)(-----END \\1-----|\\z)", Pattern.DOTALL);
  private static final byte[] RSA = HexFormat.of().parseHex("06092a864886f70d0101010500");
  private static final byte[] ELLIPTIC_CURVE = HexFormat.of().parseHex("06072a8648ce3d0201");
  private static final String CONVERT = "Convert it with openssl pkcs8 -topk8 -v2 aes-256-cbc";

  private final List<Block> blocks;

  private record Block(String label, String text, boolean isWhole) {
    byte[] bytes() throws IOException {
      if (!isWhole) {
        throw new IOException("its " + label + " has no END line");
      }
      return Base64.getMimeDecoder().decode(text);
    }
  }

  PemFile(Path file) throws IOException {
    blocks =
        BLOCK
            .matcher(Files.readString(file, ISO_8859_1))
            .results()
            .map(found -> new Block(found.group(1), found.group(2), !found.group(3).isEmpty()))
            .toList();
  }

  /** Whether the file is in some other format. */
  boolean isEmpty() {
    return blocks.isEmpty();
  }

  /** Its certificates in order, of which there is at least one. */
  List<Certificate> certificates() throws IOException, CertificateException {
    CertificateFactory factory = CertificateFactory.getInstance("X.509");
    List<Certificate> certificates = new ArrayList<>();
    for (Block block : blocks) {
      if (block.label.equals("CERTIFICATE")) {
        certificates.add(factory.generateCertificate(new ByteArrayInputStream(block.bytes())));
      }
    }
    if (certificates.isEmpty()) {
      throw new CertificateException("it holds no CERTIFICATE");
    }
    return certificates;
  }

  /** Its private key, which must be the other half of {@code certified}. */
  PrivateKey privateKey(PublicKey certified, String password)
      throws IOException, GeneralSecurityException {
    Block block =
        blocks.stream()
            .filter(one -> one.label.endsWith("PRIVATE KEY"))
            .findFirst()
            .orElseThrow(
                () ->
                    new KeyException(
                        "it holds no private key. Name the key's file with --private-key or privateKey"));
    PKCS8EncodedKeySpec encoded = toPkcs8(block, certified, password);
    String mismatch = "its private key is damaged, or is not that of the first certificate";
    try {
      PrivateKey key = KeyFactory.getInstance(certified.getAlgorithm()).generatePrivate(encoded);
      if (!arePair(key, certified)) {
        throw new KeyException(mismatch);
      }
      return key;
    } catch (InvalidKeySpecException e) {
      throw new KeyException(mismatch, e);
    }
  }

  private static PKCS8EncodedKeySpec toPkcs8(Block block, PublicKey certified, String password)
      throws IOException, GeneralSecurityException {
    if (block.text.contains("Proc-Type:")) {
      throw new KeyException("its key has OpenSSL's legacy encryption. " + CONVERT);
    }
    return switch (block.label) {
      case "PRIVATE KEY" -> new PKCS8EncodedKeySpec(block.bytes());
      case "RSA PRIVATE KEY", "EC PRIVATE KEY" -> wrap(block.bytes(), certified);
      case "ENCRYPTED PRIVATE KEY" -> decrypt(block.bytes(), password);
      default -> throw new KeyException("its key is of the form " + block.label + ". " + CONVERT);
    };
  }

  /** PKCS #8 is a version, the algorithm, and then the key in its traditional form (RFC 5208). */
  private static PKCS8EncodedKeySpec wrap(byte[] traditional, PublicKey certified)
      throws IOException, GeneralSecurityException {
    byte[] algorithm = der(SEQUENCE, RSA);
    if (certified instanceof ECPublicKey point) {
      AlgorithmParameters curve = AlgorithmParameters.getInstance("EC");
      curve.init(point.getParams());
      algorithm = der(SEQUENCE, ELLIPTIC_CURVE, curve.getEncoded());
    }
    return new PKCS8EncodedKeySpec(
        der(SEQUENCE, der(0x02, new byte[1]), algorithm, der(0x04, traditional)));
  }

  private static PKCS8EncodedKeySpec decrypt(byte[] encrypted, String password)
      throws GeneralSecurityException {
    if (password.isEmpty()) {
      throw new KeyException("its key is encrypted, and the key store's password was not given");
    }
    try {
      EncryptedPrivateKeyInfo info = new EncryptedPrivateKeyInfo(encrypted);
      // JDK 17 names only the family of a PBES2 scheme, whose parameters then name the scheme.
      String scheme =
          info.getAlgName().startsWith("PBEWith")
              ? info.getAlgName()
              : String.valueOf(info.getAlgParameters());
      Cipher cipher = Cipher.getInstance(scheme);
      cipher.init(
          Cipher.DECRYPT_MODE,
          SecretKeyFactory.getInstance(scheme)
              .generateSecret(new PBEKeySpec(password.toCharArray())),
          info.getAlgParameters());
      return info.getKeySpec(cipher);
    } catch (InvalidKeySpecException e) {
      throw new KeyException("the password of its key is wrong, or is not ASCII", e);
    } catch (IOException | GeneralSecurityException e) {
      throw new KeyException("its key has an encryption that Java lacks. " + CONVERT, e);
    }
  }

  /** Two files can be read halfway through a renewal, and then no handshake would succeed. */
  private static boolean arePair(PrivateKey key, PublicKey certified)
      throws GeneralSecurityException {
    if (key instanceof RSAKey own && certified instanceof RSAKey other) {
      return own.getModulus().equals(other.getModulus());
    }
    Signature signature =
        Signature.getInstance(
            certified instanceof ECPublicKey ? "SHA256withECDSA" : certified.getAlgorithm());
    signature.initSign(key);
    signature.update(certified.getEncoded());
    byte[] signed = signature.sign();
    signature.initVerify(certified);
    signature.update(certified.getEncoded());
    return signature.verify(signed);
  }
}
