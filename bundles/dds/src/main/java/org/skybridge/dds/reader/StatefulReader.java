package org.skybridge.dds.reader;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.skybridge.api.health.DropReason;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.remote.LocalEndpoint;
import org.skybridge.dds.remote.RemoteEndpoint;
import org.skybridge.dds.remote.WriterMatch;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.EndpointData;

/** One of our readers. */
public final class StatefulReader implements LocalEndpoint {
    /** Gets each writer's changes in order, once. */
    public interface Listener {
        /** The change is borrowed until the call returns. */
        void onChange(RemoteEndpoint writer, CacheChange change, long receivedNs);

        /** For the first time, it has every change that this writer is known to have. */
        default void onCaughtUp(RemoteEndpoint writer) {}

        /** Changes that were meant for this reader will never be delivered. */
        default void onLoss(DropReason reason, long changes) {}

        /** Whether its changes are commands, which are of no use if their loss shows only after seconds. */
        default boolean isUrgent() {
            return false;
        }
    }

    final Listener listener;
    long openedNs;

    private final SharedResources shared;
    private final EndpointData data;
    private final List<WriterProxy> writers = new ArrayList<>(1);

    public StatefulReader(SharedResources shared, EndpointData data, Listener listener) {
        this.shared = shared;
        this.data = data;
        this.listener = listener;
        this.openedNs = shared.link.nowNs();
        shared.inherited.take("reader", data.guid(), row -> openedNs = row.nextLong());
    }

    @Override
    public EndpointData data() {
        return data;
    }

    /** Follows a listener that has become urgent since its writers were matched. */
    public void watchForLoss() {
        writers.forEach(WriterProxy::watchForLoss);
    }

    public List<WriterProxy> writers() {
        return writers;
    }

    @Override
    public void match(RemoteEndpoint remote) {
        WriterProxy proxy = new WriterProxy(shared, this, remote);
        remote.writerProxies = Stream.concat(remote.writerProxies.stream(), Stream.<WriterMatch>of(proxy))
                .toList();
        writers.add(proxy);
        proxy.restore(shared.inherited, List.of(data.guid(), remote.data.guid()));
        proxy.start();
    }

    @Override
    public void unmatch(RemoteEndpoint remote) {
        for (WriterProxy proxy : List.copyOf(writers)) {
            if (proxy.writer.equals(remote)) {
                writers.remove(proxy);
                proxy.close();
                remote.writerProxies = remote.writerProxies.stream()
                        .filter(other -> other != proxy)
                        .toList();
            }
        }
    }

    public void save(Snapshot to) {
        to.add("reader", data.guid(), openedNs);
        writers.forEach(proxy -> proxy.save(to, List.of(data.guid(), proxy.writer.data.guid())));
    }
}
