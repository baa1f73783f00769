package org.skybridge.link.output;

import java.io.FileDescriptor;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.channels.ByteChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SocketChannel;
import jdk.net.ExtendedSocketOptions;
import jdk.nio.Channels;
import org.skybridge.api.wire.Port;
import org.skybridge.link.context.LinkServices;
import org.skybridge.link.context.Ports;

/**
 * A connection's channels: one for the selector, and one for the bytes.
 *
 * @param buffers whether {@code bytes} holds data of its own between the socket and us, as TLS does
 * @param terminal as in {@link Port.Device}
 */
public record StreamChannels(
        SelectableChannel selectable, ByteChannel bytes, boolean isDevice, boolean buffers, int terminal) {
    /** What the kernel has taken can neither expire nor take turns, so it gets little: 64 kB, which it doubles. */
    private static final int KERNEL_BYTES = 64 << 10;

    public static StreamChannels of(SelectableChannel selectable, ByteChannel bytes) throws IOException {
        if (selectable instanceof SocketChannel socket) {
            socket.setOption(StandardSocketOptions.SO_SNDBUF, KERNEL_BYTES);
        }
        return new StreamChannels(selectable, bytes, false, !(bytes instanceof SocketChannel), -1);
    }

    /** The selectable channel is made here, since its closer's class would pin the bundle that made it. */
    public static StreamChannels of(Port.Device port) throws IOException {
        RandomAccessFile device = port.file();
        FileDescriptor descriptor = device.getFD();
        return new StreamChannels(
                Channels.readWriteSelectableChannel(descriptor, new LeftOpen()),
                device.getChannel(),
                true,
                false,
                port.terminal());
    }

    /** False while a buffering channel has output that the socket did not take. */
    boolean isFlushed() {
        return !(bytes instanceof Port.Buffering buffering) || buffering.isFlushed();
    }

    /** Has the kernel acknowledge what was read now, and not up to 40 ms later. */
    public void acknowledge() {
        set(ExtendedSocketOptions.TCP_QUICKACK, true);
    }

    /** Makes closing reset the connection, so that the kernel delivers none of what it still holds. */
    public void discardOnClose() {
        set(StandardSocketOptions.SO_LINGER, 0);
    }

    private <T> void set(SocketOption<T> option, T value) {
        try {
            if (selectable instanceof SocketChannel socket
                    && socket.supportedOptions().contains(option)) {
                socket.setOption(option, value);
            }
        } catch (IOException e) {
            // It is closed already.
        }
    }

    public void close(LinkServices services) {
        if (isDevice) {
            Ports.close(selectable);
            // A terminal's close waits for its output to drain, which flow control can put off for long.
            services.host.execute(() -> Ports.close(bytes));
        } else {
            Ports.close(bytes);
            Ports.close(selectable);
        }
    }

    /** The descriptor is the file's to close. */
    private static final class LeftOpen implements Channels.SelectableChannelCloser {
        @Override
        public void implCloseChannel(SelectableChannel channel) {}

        @Override
        public void implReleaseChannel(SelectableChannel channel) {}
    }
}
