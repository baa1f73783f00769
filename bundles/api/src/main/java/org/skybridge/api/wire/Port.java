package org.skybridge.api.wire;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.ByteChannel;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** What a transport opened. From then on the link owns it, and keeps it while the transport's bundle is replaced. */
public sealed interface Port {
    /**
     * A character device.
     *
     * @param bytesPerSecond the line rate to pace output to, or 0 if the device sets its own pace
     * @param terminal the file's descriptor number, by which the link asks a terminal's driver what it still holds; or -1
     */
    record Device(RandomAccessFile file, long bytesPerSecond, int terminal) implements Port {
        public Device(RandomAccessFile file, long bytesPerSecond) {
            this(file, bytesPerSecond, -1);
        }
    }

    /**
     * A connection. If {@code bytes} is of the transport's own class, as with TLS, the link reconnects when that bundle
     * goes. It reads such a channel until it gives no bytes, and writes to it, if only an empty buffer, whenever the
     * socket is writable again while it is not {@link Buffering#isFlushed flushed}.
     */
    record Stream(SelectableChannel selectable, ByteChannel bytes) implements Port {}

    /** For a {@link Stream}'s byte channel that keeps output of its own when the socket is full. */
    interface Buffering {
        boolean isFlushed();
    }

    /** A bound socket that devices connect to. With {@code security}, the link opens it again when that bundle goes. */
    record Listener(ServerSocketChannel channel, @Nullable Security security) implements Port {
        public Listener(ServerSocketChannel channel) {
            this(channel, null);
        }
    }

    /** Has each peer of a {@link Listener} prove who it is. */
    interface Security {
        /** On the loop, so the work is left to {@link SecureChannel#handshake}. */
        SecureChannel secure(SocketChannel socket) throws IOException;
    }

    /** The bytes of an accepted connection, as in a {@link Stream}, once its handshake is done. */
    interface SecureChannel extends ByteChannel, Buffering {
        /**
         * Takes the handshake as far as it goes without waiting, and returns whether it is done. Until then the link
         * calls it, off the loop, whenever the socket has input, or room while the channel is not flushed.
         */
        boolean handshake() throws IOException;

        /** The name that the peer has proved in the handshake. */
        String identity();
    }

    /**
     * A bus whose peers are not IP addresses, for a transport of {@link Medium#DATAGRAM}. Each read of the file gives one
     * packet, and each write sends one. The link opens the port again when the format's bundle goes.
     */
    record Packets(RandomAccessFile file, PacketFormat format) implements Port {}

    /** A bound datagram socket; connected if it has one peer. */
    record Datagram(DatagramChannel channel) implements Port {}
}
