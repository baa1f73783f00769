package org.skybridge.dds;

import java.util.stream.Stream;

/** One of our readers. */
final class Reader implements LocalEndpoint {
    /** Gets each writer's changes in order, once. */
    interface Listener {
        /** The change is borrowed until the call returns. */
        void onChange(RemoteEndpoint writer, Change change, long receivedNs);
    }

    final Listener listener;
    final long openedNs;

    private final Shared shared;
    private final EndpointData data;

    Reader(Shared shared, EndpointData data, Listener listener) {
        this.shared = shared;
        this.data = data;
        this.listener = listener;
        this.openedNs = shared.link.nowNs();
    }

    @Override
    public EndpointData data() {
        return data;
    }

    @Override
    public void match(RemoteEndpoint remote) {
        WriterProxy proxy = new WriterProxy(shared, this, remote);
        remote.writerProxies =
                Stream.concat(remote.writerProxies.stream(), Stream.of(proxy)).toList();
        proxy.start();
    }

    @Override
    public void unmatch(RemoteEndpoint remote) {
        remote.writerProxies.stream().filter(proxy -> proxy.reader == this).forEach(WriterProxy::close);
        remote.writerProxies = remote.writerProxies.stream()
                .filter(proxy -> proxy.reader != this)
                .toList();
    }
}
