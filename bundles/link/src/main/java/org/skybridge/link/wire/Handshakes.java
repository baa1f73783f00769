package org.skybridge.link.wire;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Task;
import org.skybridge.api.loop.Watch;
import org.skybridge.api.wire.Port;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.internal.support.HostFairness;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.internal.text.Words;
import org.skybridge.link.context.LinkScope;
import org.skybridge.link.context.Ports;

/**
 * The accepted connections whose peers have yet to prove who they are. The loop waits for their bytes, and the
 * cryptography runs off the loop, one step at a time, so that a fleet which connects at once holds up no sample.
 */
final class Handshakes implements Handle {
    private static final String FAILED = "handshake_failed";
    private static final int MAX_PENDING = 512;
    private static final int MAX_FINDINGS = 16;
    private static final long TIMEOUT_NS = 20_000_000_000L;

    private final LinkScope link;
    private final BiConsumer<SocketChannel, Port.SecureChannel> onDone;
    private final FindingSet findings;
    private final Set<Pending> pending = new LinkedHashSet<>();
    private final Queue<Pending> ready = new ArrayDeque<>();
    private @Nullable Pending running;

    private final class Pending {
        final SocketChannel socket;
        final Port.SecureChannel channel;
        final String address;
        final Watch watch;
        final Task timeout;
        final long startedNs = link.loop.nowNs();

        Pending(SocketChannel socket, Port.SecureChannel channel, String address) throws IOException {
            this.socket = socket;
            this.channel = channel;
            this.address = address;
            watch = link.watch("handshake", socket, (readable, writable) -> onReady());
            timeout = link.task("handshake", () -> fail(this, "it did not finish in 20 s"));
            timeout.at(startedNs + TIMEOUT_NS);
        }

        private void onReady() {
            watch.interest(false, false);
            ready.add(this);
            runNext();
        }
    }

    Handshakes(LinkScope link, BiConsumer<SocketChannel, Port.SecureChannel> onDone) {
        this.link = link;
        this.onDone = onDone;
        findings = new FindingSet(link.health, MAX_FINDINGS);
    }

    void begin(SocketChannel socket, Port.SecureChannel channel, String address) throws IOException {
        if (pending.size() >= MAX_PENDING) {
            Pending crowding = HostFairness.givesWay(pending, each -> each.address, each -> each.startedNs, address);
            fail(crowding != null ? crowding : pending.iterator().next(), "too many others were waiting");
        }
        pending.add(new Pending(socket, channel, address));
    }

    private void runNext() {
        if (running != null || ready.isEmpty()) {
            return;
        }
        Pending next = ready.remove();
        running = next;
        link.offLoop(
                "handshake",
                next.channel::handshake,
                done -> afterStep(next, () -> advance(next, done)),
                fault -> afterStep(next, () -> fail(next, UserFiles.reason(fault))));
    }

    private void afterStep(Pending stepped, Runnable then) {
        running = null;
        runNext();
        if (pending.contains(stepped)) {
            then.run();
        }
    }

    private void advance(Pending stepped, boolean done) {
        if (done) {
            forget(stepped);
            findings.clear(FAILED, HostFairness.host(stepped.address));
            onDone.accept(stepped.socket, stepped.channel);
        } else {
            stepped.watch.interest(stepped.channel.isFlushed(), !stepped.channel.isFlushed());
        }
    }

    private void fail(Pending failed, String reason) {
        link.health.drops(FAILED).increment();
        String host = HostFairness.host(failed.address);
        findings.raise(
                FAILED,
                host,
                "a connection from " + host + " was refused: " + Words.printable(reason),
                "It needs TLS, and a certificate that the link's ca has signed and that is valid by this host's clock.");
        abort(failed);
    }

    /** Only the socket is closed, since another thread may be inside the channel. */
    private void abort(Pending aborted) {
        forget(aborted);
        Ports.close(aborted.socket);
    }

    private void forget(Pending gone) {
        pending.remove(gone);
        ready.remove(gone);
        gone.watch.close();
        gone.timeout.close();
    }

    @Override
    public void close() {
        List.copyOf(pending).forEach(this::abort);
        findings.close();
    }
}
