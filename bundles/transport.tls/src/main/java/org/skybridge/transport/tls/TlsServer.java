package org.skybridge.transport.tls;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import org.skybridge.api.RefusedException;
import org.skybridge.api.wire.Port;

/** The server's side of a listening port. Every client must show a certificate that the port's authority has signed. */
final class TlsServer implements Port.Security {
    private final Map<String, String> parameters;
    private List<String> files;
    private SSLContext context;

    TlsServer(Map<String, String> parameters) throws GeneralSecurityException, IOException {
        if (!parameters.keySet().containsAll(Credentials.FILES)) {
            throw new RefusedException("tls-listen needs cert=FILE and key=FILE of its own, and ca=FILE, the authority"
                    + " that signs its clients' certificates");
        }
        this.parameters = parameters;
        files = Credentials.contents(parameters);
        context = Credentials.context(parameters);
    }

    @Override
    public Port.SecureChannel secure(SocketChannel socket) throws IOException {
        return new TlsChannel(socket, this::newEngine);
    }

    /** Renewed files count from the next connection on. Off the loop. */
    private synchronized SSLEngine newEngine() {
        List<String> now = Credentials.contents(parameters);
        if (!now.equals(files)) {
            try {
                context = Credentials.context(parameters);
            } catch (GeneralSecurityException | IOException e) {
                throw new RefusedException("cannot set up TLS: " + e.getMessage(), e);
            }
            files = now;
        }
        SSLEngine engine = context.createSSLEngine();
        engine.setUseClientMode(false);
        engine.setNeedClientAuth(true);
        engine.setEnabledProtocols(TlsTransport.VERSIONS.toArray(String[]::new));
        return engine;
    }
}
