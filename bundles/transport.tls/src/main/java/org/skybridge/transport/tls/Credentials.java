package org.skybridge.transport.tls;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.security.auth.x500.X500Principal;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.internal.text.Words;

/** Reads the PEM files that an address names. A file that will not do is refused by name. */
final class Credentials {
    static final String CA = "ca";
    static final String CERT = "cert";
    static final String KEY = "key";
    static final List<String> FILES = List.of(CA, CERT, KEY);

    /** A whole CN field of an RFC 2253 name. The fields before it are matched too, since they may hold escaped commas. */
    private static final Pattern COMMON_NAME = Pattern.compile("(?:(?:[^,\\\\]|\\\\.)*+,)*?CN=((?:[^,+\\\\]|\\\\.)*+)");

    private static final int MAX_FILE_MEBIBYTES = 4;
    private static final Pattern BLOCK =
            Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----([A-Za-z0-9+/=\\s]+)-----END \\1-----");
    private static final char[] NO_PASSWORD = {};
    private static final int DER_SEQUENCE = 0x30;
    private static final int DER_OCTETS = 0x04;
    private static final int DER_LONG_LENGTH = 0x80;
    private static final byte[] DER_ZERO = {2, 1, 0};

    private Credentials() {}

    /** With no {@code ca}, it trusts what the JDK trusts. */
    static SSLContext context(Map<String, String> parameters) throws GeneralSecurityException, IOException {
        String ca = parameters.get(CA);
        String cert = parameters.get(CERT);
        String key = parameters.get(KEY);
        if ((cert == null) != (key == null)) {
            throw new RefusedException("a client certificate needs both cert=FILE and key=FILE");
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(ca == null ? null : authorities(ca));
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(cert == null || key == null ? null : identity(cert, key), trust.getTrustManagers(), null);
        return context;
    }

    /** What the three files hold now. */
    static List<String> contents(Map<String, String> parameters) {
        return FILES.stream()
                .map(file -> read(file, parameters.getOrDefault(file, "")))
                .toList();
    }

    /** The subject's common name, or an empty string. */
    static String nameOf(X509Certificate certificate) {
        Matcher name = COMMON_NAME.matcher(certificate.getSubjectX500Principal().getName(X500Principal.RFC2253));
        return name.lookingAt() ? name.group(1) : "";
    }

    private static KeyStore authorities(String file) throws GeneralSecurityException, IOException {
        KeyStore store = emptyStore();
        for (Certificate certificate : certificates(CA, file)) {
            store.setCertificateEntry(String.valueOf(store.size()), certificate);
        }
        return store;
    }

    private static KeyManager[] identity(String certFile, String keyFile) throws GeneralSecurityException, IOException {
        List<Certificate> chain = certificates(CERT, certFile);
        PrivateKey key = privateKey(keyFile, chain.get(0).getPublicKey());
        if (!fits(key, chain.get(0).getPublicKey())) {
            throw refusal(KEY, keyFile, "is not the key of the certificate in '" + Words.printable(certFile) + "'");
        }
        KeyStore store = emptyStore();
        store.setKeyEntry("own", key, NO_PASSWORD, chain.toArray(Certificate[]::new));
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, NO_PASSWORD);
        return keys.getKeyManagers();
    }

    /** Signs with one and verifies with the other. The rare kinds of key that need parameters are left to the handshake. */
    private static boolean fits(PrivateKey key, PublicKey certified) throws GeneralSecurityException {
        String algorithm = Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA", "EdDSA", "EdDSA")
                .get(certified.getAlgorithm());
        if (algorithm == null) {
            return true;
        }
        Signature signer = Signature.getInstance(algorithm);
        signer.initSign(key);
        signer.update(DER_ZERO);
        byte[] signature = signer.sign();
        Signature verifier = Signature.getInstance(algorithm);
        verifier.initVerify(certified);
        verifier.update(DER_ZERO);
        try {
            return verifier.verify(signature);
        } catch (SignatureException wrongLength) {
            return false;
        }
    }

    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        // It never leaves memory, and PKCS #12 would spend long on encrypting the key.
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        return store;
    }

    private static List<Certificate> certificates(String parameter, String file) {
        List<Certificate> found = new ArrayList<>();
        try {
            for (Matcher block = BLOCK.matcher(read(parameter, file)); block.find(); ) {
                if (block.group(1).equals("CERTIFICATE")) {
                    found.add(CertificateFactory.getInstance("X.509")
                            .generateCertificate(new ByteArrayInputStream(der(block))));
                }
            }
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw refusal(parameter, file, "has a damaged certificate");
        }
        if (found.isEmpty()) {
            throw refusal(parameter, file, "holds no PEM certificate");
        }
        return found;
    }

    private static PrivateKey privateKey(String file, PublicKey certified) {
        try {
            for (Matcher block = BLOCK.matcher(read(KEY, file)); block.find(); ) {
                if (block.group(1).matches("(RSA |EC )?PRIVATE KEY")) {
                    byte[] key = block.group(1).equals("PRIVATE KEY") ? der(block) : pkcs8(der(block), certified);
                    return KeyFactory.getInstance(certified.getAlgorithm())
                            .generatePrivate(new PKCS8EncodedKeySpec(key));
                }
            }
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw refusal(
                    KEY, file, "is damaged, or is not the " + certified.getAlgorithm() + " key of the certificate");
        }
        throw refusal(KEY, file, "holds no unencrypted PEM private key");
    }

    /** The JDK reads PKCS #8 alone. That is the older forms' bytes behind the algorithm's name, which the public key has. */
    private static byte[] pkcs8(byte[] bare, PublicKey certified) {
        byte[] info = certified.getEncoded();
        int at = 2 + (info[1] < 0 ? info[1] & 0x7f : 0);
        byte[] algorithm = Arrays.copyOfRange(info, at, at + 2 + info[at + 1]);
        return element(DER_SEQUENCE, DER_ZERO, algorithm, element(DER_OCTETS, bare));
    }

    private static byte[] element(int tag, byte[]... parts) {
        int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(tag);
        if (length > 0xff) {
            out.write(DER_LONG_LENGTH | 2);
            out.write(length >> 8);
        } else if (length > 0x7f) {
            out.write(DER_LONG_LENGTH | 1);
        }
        out.write(length);
        Arrays.stream(parts).forEach(out::writeBytes);
        return out.toByteArray();
    }

    private static byte[] der(Matcher block) {
        return Base64.getMimeDecoder().decode(block.group(2));
    }

    private static String read(String parameter, String file) {
        String home = Matcher.quoteReplacement(System.getProperty("user.home"));
        try {
            Path path = Path.of(file.replaceFirst("^~(?=/)", home));
            return new String(UserFiles.read(path, MAX_FILE_MEBIBYTES), StandardCharsets.ISO_8859_1);
        } catch (IOException | InvalidPathException e) {
            throw refusal(parameter, file, "cannot be read: " + UserFiles.reason(e));
        }
    }

    private static RefusedException refusal(String parameter, String file, String problem) {
        return new RefusedException("the " + parameter + " file '" + Words.printable(file) + "' " + problem);
    }
}
