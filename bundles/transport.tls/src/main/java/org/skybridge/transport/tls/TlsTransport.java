package org.skybridge.transport.tls;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.security.GeneralSecurityException;
import java.time.Duration;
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
 * and name. The files are read for each connection, so a renewed certificate needs no restart.
 */
@Component
public final class TlsTransport implements Transport {
    private static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(5);
    private static final String NAME = "name";

    @Override
    public Set<String> schemes() {
        return Set.of("tls");
    }

    @Override
    public Medium medium() {
        return Medium.STREAM;
    }

    @Override
    public boolean isPathParameter(String key) {
        return Set.of(Credentials.CA, Credentials.CERT, Credentials.KEY).contains(key);
    }

    @Override
    public void check(LinkUri uri) {
        uri.allowParameters(Credentials.CA, Credentials.CERT, Credentials.KEY, NAME);
        engine(uri);
    }

    /** A failed handshake counts as an absent server: a fleet's trouble must not keep a vehicle's gateway from starting. */
    @Override
    public Port open(LinkUri uri) throws IOException {
        SSLEngine engine = engine(uri);
        SocketChannel socket = Sockets.dial(Sockets.resolve(uri.hostAndPort()));
        try {
            TlsChannel channel = new TlsChannel(socket, engine);
            channel.handshake(HANDSHAKE_TIMEOUT);
            return new Port.Stream(socket, channel);
        } catch (IOException | RuntimeException e) {
            socket.close();
            throw new PortAbsentException("no TLS with " + uri.target() + ": " + explain(e));
        }
    }

    private static String explain(Exception fault) {
        String cause = Words.printable(String.valueOf(fault.getMessage()));
        return cause.contains("PKIX path building failed")
                ? "its certificate is not signed by a trusted authority; name the authority's file with ?ca=FILE"
                : cause;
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
            parameters.setProtocols(new String[] {"TLSv1.3", "TLSv1.2"});
            engine.setSSLParameters(parameters);
            return engine;
        } catch (GeneralSecurityException | IOException e) {
            throw new RefusedException("cannot set up TLS for " + uri.target() + ": " + e.getMessage(), e);
        }
    }
}
