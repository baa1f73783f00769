package org.skybridge.transport.tls;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.osgi.service.component.annotations.Component;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Medium;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.PortAbsentException;
import org.skybridge.api.wire.Transport;
import org.skybridge.internal.support.Sockets;
import org.skybridge.internal.text.Words;

/**
 * {@code tls://HOST:PORT?ca=FILE&cert=FILE&key=FILE&name=HOST} connects, and always verifies the server's certificate
 * and name. {@code tls-listen://HOST:PORT?ca=FILE&cert=FILE&key=FILE} lets clients with certificates connect. The files are read for each connection, so a renewed certificate needs no restart.
 */
@Component
public final class TlsTransport implements Transport {
    static final List<String> VERSIONS = List.of("TLSv1.3", "TLSv1.2");

    /** Enough for a slow radio that loses a packet or two. */
    private static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(10);

    private static final String LISTEN = "tls-listen";
    private static final String NAME = "name";

    @Override
    public Set<String> schemes() {
        return Set.of("tls", LISTEN);
    }

    @Override
    public Medium medium() {
        return Medium.STREAM;
    }

    @Override
    public boolean isPathParameter(String key) {
        return Credentials.FILES.contains(key);
    }

    @Override
    public void check(LinkUri uri) {
        if (uri.scheme().equals(LISTEN)) {
            uri.allowParameters(Credentials.CA, Credentials.CERT, Credentials.KEY);
            uri.hostAndPort();
            server(uri);
        } else {
            uri.allowParameters(Credentials.CA, Credentials.CERT, Credentials.KEY, NAME);
            engine(uri);
        }
    }

    /** A failed handshake counts as an absent server: a fleet's trouble must not keep a vehicle's gateway from starting. */
    @Override
    public Port open(LinkUri uri) throws IOException {
        if (uri.scheme().equals(LISTEN)) {
            TlsServer server = server(uri);
            return new Port.Listener(
                    Sockets.listen(Sockets.resolve(uri.hostAndPort()).get(0)), server);
        }
        SSLEngine engine = engine(uri);
        SocketChannel socket = Sockets.dial(Sockets.resolve(uri.hostAndPort()));
        try {
            TlsChannel channel = new TlsChannel(socket, () -> engine);
            channel.handshake(HANDSHAKE_TIMEOUT);
            return new Port.Stream(socket, channel);
        } catch (IOException | RuntimeException e) {
            socket.close();
            throw new PortAbsentException(
                    "no TLS with " + uri.target() + ": " + Words.printable(String.valueOf(e.getMessage())));
        }
    }

    private static TlsServer server(LinkUri uri) {
        try {
            return new TlsServer(uri.parameters());
        } catch (GeneralSecurityException | IOException e) {
            throw new RefusedException("cannot set up TLS for " + uri.target() + ": " + e.getMessage(), e);
        }
    }

    private static SSLEngine engine(LinkUri uri) {
        InetSocketAddress server = uri.hostAndPort();
        String name = uri.parameters().getOrDefault(NAME, server.getHostString());
        if (name.isBlank()) {
            throw new RefusedException("'name' is empty; give the name that is in the server's certificate");
        }
        try {
            SSLContext context = Credentials.context(uri.parameters());
            SSLEngine engine = context.createSSLEngine(name, server.getPort());
            engine.setUseClientMode(true);
            SSLParameters parameters = engine.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            parameters.setProtocols(VERSIONS.toArray(String[]::new));
            engine.setSSLParameters(parameters);
            return engine;
        } catch (GeneralSecurityException | IOException e) {
            throw new RefusedException("cannot set up TLS for " + uri.target() + ": " + e.getMessage(), e);
        }
    }
}
