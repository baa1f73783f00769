package org.skybridge.transport.tls;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLServerSocket;
import javax.net.ssl.SSLSocket;
import org.junit.After;
import org.junit.BeforeClass;
import org.junit.ClassRule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.PortAbsentException;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Certificates;

public class TlsTransportTest {
    @ClassRule
    public static final TemporaryFolder FOLDER = new TemporaryFolder();

    private static Certificates made;

    private final TlsTransport transport = new TlsTransport();
    private final List<AutoCloseable> open = new ArrayList<>();

    @BeforeClass
    public static void makeCertificates() throws Exception {
        made = new Certificates(FOLDER.getRoot().toPath());
    }

    @After
    public void closeAll() throws Exception {
        for (AutoCloseable each : open) {
            each.close();
        }
    }

    @Test
    public void carriesMoreThanTheSocketHoldsInOrder() throws Exception {
        for (String version : List.of("TLSv1.3", "TLSv1.2")) {
            byte[] bytes = new byte[6 << 20];
            new Random(1).nextBytes(bytes);
            assertArrayEquals(bytes, echo(dial(serve(version, false), "ca=" + made.file("ca.pem")), bytes));
        }
    }

    @Test
    public void presentsAClientCertificateWithAKeyInAnyPemForm() throws Exception {
        made.openssl(
                "req -x509 -newkey rsa:2048 -nodes -CA ca.pem -CAkey ca.key -subj /CN=rsa -keyout rsa.key -out rsa.pem");
        made.openssl("rsa -traditional -in rsa.key -out rsa.old");
        made.openssl("ec -in client.key -out client.old");
        for (String key : List.of("client.key", "client.old", "rsa.key", "rsa.old")) {
            String identity = "&key=" + made.file(key) + "&cert=" + made.file(key.replaceFirst("\\..*", ".pem"));
            ByteChannel channel = dial(serve("TLSv1.3", true), "ca=" + made.file("ca.pem") + identity);
            assertArrayEquals(key, new byte[] {7}, echo(channel, new byte[] {7}));
        }
    }

    @Test
    public void failsWithoutTheClientCertificateThatTheServerWants() throws Exception {
        int port = serve("TLSv1.3", true);
        assertThrows(IOException.class, () -> echo(dial(port, "ca=" + made.file("ca.pem")), new byte[1]));
    }

    @Test
    public void rejectsAServerOfAnUnknownAuthority() throws Exception {
        int port = serve("TLSv1.3", false);
        String problem =
                assertThrows(PortAbsentException.class, () -> dial(port, "")).getMessage();
        assertTrue(problem, problem.contains("not signed by a trusted authority"));
    }

    @Test
    public void rejectsACertificateForAnotherName() throws Exception {
        int port = serve("TLSv1.3", false);
        String problem = assertThrows(
                        PortAbsentException.class, () -> dial(port, "name=other.test&ca=" + made.file("ca.pem")))
                .getMessage();
        assertTrue(problem, problem.contains("other.test"));
    }

    @Test
    public void verifiesTheGivenNameInPlaceOfTheAddress() throws Exception {
        ByteChannel channel = dial(serve("TLSv1.3", false), "name=base.test&ca=" + made.file("ca.pem"));
        assertArrayEquals(new byte[] {7}, echo(channel, new byte[] {7}));
    }

    @Test
    public void saysSoWhenTheServerHangsUpOnTheHandshake() throws Exception {
        ServerSocket plain = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        accept(plain, socket -> socket.getInputStream().read());
        String problem = assertThrows(PortAbsentException.class, () -> dial(plain.getLocalPort(), ""))
                .getMessage();
        assertTrue(problem, problem.startsWith("no TLS with 127.0.0.1:"));
    }

    @Test
    public void aSecondHandshakeEndsTheConnectionSinceItWouldRunOnTheLoop() throws Exception {
        int port = serve("TLSv1.2", false, TlsTransportTest::shakeHandsAgainAndEcho);

        ByteChannel channel = dial(port, "ca=" + made.file("ca.pem"));

        String problem = assertThrows(SSLException.class, () -> echo(channel, new byte[2]))
                .getMessage();
        assertEquals("it began a second handshake", problem);
    }

    @Test
    public void aNewKeyIsTaken() throws Exception {
        int port = serve("TLSv1.3", false, TlsTransportTest::shakeHandsAgainAndEcho);

        assertArrayEquals(new byte[] {7, 8}, echo(dial(port, "ca=" + made.file("ca.pem")), new byte[] {7, 8}));
    }

    @Test
    public void newKeysWithoutEndAreRefused() throws Exception {
        int port = serve("TLSv1.3", false, socket -> {
            socket.getInputStream().read();
            for (int i = 0; i < 100; i++) {
                ((SSLSocket) socket).startHandshake();
            }
            socket.getInputStream().read();
        });

        ByteChannel channel = dial(port, "ca=" + made.file("ca.pem"));

        String problem = assertThrows(SSLException.class, () -> echo(channel, new byte[1]))
                .getMessage();
        assertEquals("it sent over 32 records with no data", problem);
    }

    /** In TLS 1.3 that only changes the keys. */
    private static void shakeHandsAgainAndEcho(Socket socket) throws IOException {
        int first = socket.getInputStream().read();
        ((SSLSocket) socket).startHandshake();
        socket.getOutputStream().write(first);
        socket.getInputStream().transferTo(socket.getOutputStream());
    }

    @Test
    public void checkNoticesAKeyOfAnotherCertificate() {
        LinkUri uri =
                LinkUri.parse("tls://127.0.0.1:1?cert=" + made.file("client.pem") + "&key=" + made.file("server.key"));
        String problem =
                assertThrows(RefusedException.class, () -> transport.check(uri)).getMessage();
        assertTrue(problem, problem.contains("server.key' is not the key of the certificate in"));
    }

    @Test
    public void aListenerNeedsAnAuthorityForItsClients() {
        LinkUri uri =
                LinkUri.parse("tls-listen://:1?cert=" + made.file("server.pem") + "&key=" + made.file("server.key"));
        assertTrue(assertThrows(RefusedException.class, () -> transport.check(uri))
                .getMessage()
                .contains("ca=FILE"));
    }

    @Test
    public void aNameIsTheCommonNameAndNoTextThatLooksLikeOne() throws Exception {
        made.openssl("req -x509 -key client.key -subj /CN=uav1/O=x,CN=console -out odd.pem");
        try (InputStream in = Files.newInputStream(made.file("odd.pem"))) {
            assertEquals("uav1", Credentials.nameOf((X509Certificate)
                    CertificateFactory.getInstance("X.509").generateCertificate(in)));
        }
    }

    @Test
    public void readsPemAsEditorsSaveIt() throws Exception {
        String saved = "\ufeffBag Attributes\n\n" + Files.readString(made.file("ca.pem")) + "\n\n";
        Files.writeString(made.file("saved.pem"), saved.replace("\n", " \r\n"));
        assertArrayEquals(
                new byte[] {7}, echo(dial(serve("TLSv1.3", false), "ca=" + made.file("saved.pem")), new byte[] {7}));
    }

    @Test
    public void refusesBadFilesByName() {
        Map.of(
                        "ca=" + made.file("absent"),
                        "absent' cannot be read: no such file or folder",
                        "ca=" + made.file("ca.key"),
                        "ca.key' holds no PEM certificate",
                        "cert=" + made.file("client.pem"),
                        "needs both",
                        "cert=" + made.file("client.pem") + "&key=" + made.file("ca.pem"),
                        "no unencrypted PEM private key",
                        "verify=no",
                        "unknown tls parameter")
                .forEach((query, expected) -> {
                    LinkUri uri = LinkUri.parse("tls://127.0.0.1:7447?" + query);
                    String problem = assertThrows(RefusedException.class, () -> transport.check(uri))
                            .getMessage();
                    assertTrue(problem, problem.contains(expected));
                });
    }

    private ByteChannel dial(int port, String query) throws IOException {
        ByteChannel channel =
                ((Port.Stream) transport.open(LinkUri.parse("tls://127.0.0.1:" + port + "?" + query))).bytes();
        open.add(channel);
        return channel;
    }

    private static byte[] echo(ByteChannel channel, byte[] bytes) throws IOException {
        ByteBuffer out = ByteBuffer.wrap(bytes);
        ByteBuffer in = ByteBuffer.allocate(bytes.length);
        try {
            Await.until("the echo", () -> {
                try {
                    channel.write(out);
                    int count = 1;
                    while (count > 0 && in.hasRemaining()) {
                        count = channel.read(in);
                    }
                    if (count < 0) {
                        throw new ClosedChannelException();
                    }
                    return !in.hasRemaining();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        return in.array();
    }

    private int serve(String version, boolean wantsClient) throws Exception {
        return serve(version, wantsClient, socket -> socket.getInputStream().transferTo(socket.getOutputStream()));
    }

    private int serve(String version, boolean wantsClient, Service service) throws Exception {
        Map<String, String> files = Map.of(
                "ca", made.file("ca.pem").toString(),
                "cert", made.file("server.pem").toString(),
                "key", made.file("server.key").toString());
        SSLServerSocket server = (SSLServerSocket) Credentials.context(files)
                .getServerSocketFactory()
                .createServerSocket(0, 1, InetAddress.getLoopbackAddress());
        server.setEnabledProtocols(new String[] {version});
        server.setNeedClientAuth(wantsClient);
        accept(server, service);
        return server.getLocalPort();
    }

    private interface Service {
        void serve(Socket socket) throws IOException;
    }

    private void accept(ServerSocket server, Service service) {
        open.add(server);
        Thread thread = new Thread(() -> {
            try (Socket socket = server.accept()) {
                service.serve(socket);
            } catch (IOException e) {
                // The client's side of it is what the tests look at.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }
}
