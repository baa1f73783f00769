package org.skybridge.shell;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.felix.service.command.CommandProcessor;
import org.apache.felix.service.command.CommandSession;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.support.Threads;
import org.skybridge.shell.commands.Services;
import org.skybridge.shell.commands.ShellClient;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves Gogo on the socket that the launcher keeps open. Clients that come during an update wait in its backlog. */
@Component
public final class ShellServer {
    static final int MAX_CLIENTS = 32;
    private static final Logger LOG = LoggerFactory.getLogger(ShellServer.class);
    /** How long a command may go on once its client or this bundle has gone. A bundle update should not be cut off. */
    private static final long GRACE_MS = 15_000;

    private final ServerSocketChannel socket;
    private final Interpreter interpreter;
    private final Selector selector;
    private final Thread acceptor;
    private final Set<SocketChannel> clients = ConcurrentHashMap.newKeySet();

    @Activate
    public ShellServer(
            @Reference(target = "(skybridge.socket=shell)") ServerSocketChannel socket,
            @Reference CommandProcessor processor,
            @Reference Services services)
            throws IOException {
        this.socket = socket;
        this.interpreter = new Interpreter(processor, services);
        this.selector = Selector.open();
        socket.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
        this.acceptor = start("skybridge-shell", this::accept);
    }

    /** Stops accepting clients. It does not wait for running commands, since one may be the update of this bundle. */
    @Deactivate
    void close() throws IOException, InterruptedException {
        selector.close();
        acceptor.join();
        for (SocketChannel client : clients) {
            try {
                client.shutdownInput();
            } catch (IOException e) {
                LOG.debug("a client has gone already", e);
            }
        }
    }

    private void accept() {
        while (selector.isOpen()) {
            try {
                selector.select(key -> {});
                SocketChannel client = socket.accept();
                if (client != null) {
                    admit(client);
                }
            } catch (ClosedSelectorException e) {
                return;
            } catch (IOException e) {
                LOG.warn("cannot accept a shell client: {}", e.getMessage());
                LockSupport.parkNanos(ShellClient.SECOND_NS);
            }
        }
    }

    private void admit(SocketChannel client) {
        if (clients.size() < MAX_CLIENTS) {
            clients.add(client);
            start("skybridge-shell-client", () -> serve(client));
            return;
        }
        try (client) {
            Reply reply = new Reply(client);
            reply.greet();
            reply.fail("the shell is running " + MAX_CLIENTS + " commands already; end one of them");
        } catch (IOException e) {
            LOG.debug("a refused client has gone", e);
        }
    }

    private void serve(SocketChannel client) {
        Reply reply = new Reply(client);
        try (client) {
            reply.greet();
            try {
                runWhileConnected(
                        client,
                        Request.read(new DataInputStream(new BufferedInputStream(Channels.newInputStream(client)))),
                        reply);
            } catch (RefusedException e) {
                reply.fail(String.valueOf(e.getMessage()));
            }
        } catch (IOException | InterruptedException e) {
            LOG.debug("a client has gone: {}", e.toString());
        } finally {
            clients.remove(client);
        }
    }

    /** The command gets a thread of its own, while this one waits for the connection to end. */
    private void runWhileConnected(SocketChannel client, Request request, Reply reply) throws InterruptedException {
        AtomicBoolean gone = new AtomicBoolean();
        try (CommandSession session =
                interpreter.open(reply, new ShellClient(request.columns(), request.rows(), gone))) {
            Thread command = start("skybridge-shell-command", () -> {
                try (client) {
                    interpreter.answer(request, session, reply);
                } catch (IOException e) {
                    LOG.debug("a client left before its answer: {}", e.toString());
                }
            });
            try {
                client.read(ByteBuffer.allocate(1));
            } catch (IOException e) {
                LOG.trace("the connection has ended", e);
            }
            gone.set(true);
            command.join(GRACE_MS);
        }
    }

    private static Thread start(String name, Runnable work) {
        Thread thread = Threads.daemon(name, work);
        thread.start();
        return thread;
    }
}
