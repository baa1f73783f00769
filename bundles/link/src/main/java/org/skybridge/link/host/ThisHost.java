package org.skybridge.link.host;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.StandardProtocolFamily;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.skybridge.internal.support.Threads;

/** The real machine. */
public final class ThisHost implements Host {
    private final ExecutorService helpers =
            Executors.newCachedThreadPool(work -> Threads.daemon("skybridge-ports", work));

    @Override
    public void execute(Runnable work) {
        helpers.execute(work);
    }

    @Override
    public DatagramChannel openDatagramChannel() throws IOException {
        return DatagramChannel.open(StandardProtocolFamily.INET);
    }

    @Override
    public List<InetAddress> addresses() throws IOException {
        List<InetAddress> addresses = new ArrayList<>();
        for (NetworkInterface device : NetworkInterface.networkInterfaces().toList()) {
            if (device.isUp()) {
                device.inetAddresses().filter(Inet4Address.class::isInstance).forEach(addresses::add);
            }
        }
        return addresses;
    }

    @Override
    public @Nullable KernelQueue kernelQueue(SelectableChannel channel, int terminal) throws IOException {
        if (terminal >= 0) {
            return LinuxQueues.ofTerminal(terminal);
        }
        return channel instanceof SocketChannel socket && socket.getLocalAddress() instanceof InetSocketAddress
                ? LinuxQueues.ofSocket(socket)
                : null;
    }

    @Override
    public @Nullable LinuxDatagrams kernelDatagrams(DatagramChannel channel) throws IOException {
        return LinuxDatagrams.of(channel);
    }

    @Override
    public void close() {
        helpers.shutdown();
    }
}
