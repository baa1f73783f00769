package org.skybridge.api.link;

import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.health.Health;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.Exchange;

/** All that an {@link Engine} has of the world. Its tasks, sockets and declarations close with it. On the loop. */
@ProviderType
public interface LinkContext {
    String name();

    /** See {@link Loop#nowNs}. */
    long nowNs();

    /** See {@link Loop#clockNs}. Input that was read after a stall may be newer than {@link #nowNs}. Not for every sample. */
    default long clockNs() {
        return nowNs();
    }

    /** See {@link Loop#wallNs}. */
    long wallNs(long monotonicNs);

    /** See {@link Loop#followWallClock}. Not for every sample. */
    default void followWallClock() {}

    /** For deadlines, and for sending at the end of the turn what the turn has gathered. */
    Task task(String name, Runnable work);

    Buffers buffers();

    Exchange exchange();

    Health health();

    Datagrams datagrams();

    Store store();

    /** The IP addresses and ports on which the link listens now. A swap changes them. */
    default List<InetSocketAddress> listenAddresses() {
        return List.of();
    }

    /** While the engine starts, the state that the one before it left in {@link Engine#handOver}; else null. */
    default @Nullable Object inherited() {
        return null;
    }
}
