package org.skybridge.testkit;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * An authority, a server and a client, made by OpenSSL: {@code ca}, {@code server} and {@code client}, each as {@code
 * .pem} and {@code .key}. The server is certified as 127.0.0.1 and {@code base.test}.
 */
public final class Certificates {
    private static final String NEW = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes ";
    private static final String SIGNED = NEW + "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE ";

    private final Path folder;

    public Certificates(Path folder) throws IOException, InterruptedException {
        this.folder = folder;
        Needs.inCi(Files.exists(Path.of("/usr/bin/openssl")), "the TLS tests need the package openssl");
        openssl(NEW + "-subj /CN=authority -keyout ca.key -out ca.pem");
        openssl(
                SIGNED
                        + "-subj /CN=server -addext subjectAltName=IP:127.0.0.1,DNS:base.test -keyout server.key -out server.pem");
        openssl(SIGNED + "-subj /CN=client -keyout client.key -out client.pem");
    }

    public Path file(String name) {
        return folder.resolve(name);
    }

    /** Runs in the folder. The words are separated by spaces. */
    public void openssl(String arguments) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(("/usr/bin/openssl " + arguments).split(" "))
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.waitFor() != 0) {
            throw new AssertionError("openssl " + arguments + " failed:\n" + output);
        }
    }
}
