package org.skybridge.transport.can;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Set;
import org.osgi.service.component.annotations.Component;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Medium;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.PortAbsentException;
import org.skybridge.api.wire.Transport;
import org.skybridge.internal.linux.AdoptedFile;
import org.skybridge.internal.linux.Libc;

/** {@code can:INTERFACE} hears every device on a SocketCAN interface that is in FD mode. */
@Component
public final class CanTransport implements Transport {
    private static final Path INTERFACES = Path.of("/sys/class/net");
    private static final int CANFD_MTU = 72;
    private static final String ARPHRD_CAN = "280";
    private static final int IFF_UP = 1;
    private static final int AF_CAN = 29;
    private static final int SOCK_RAW = 3;
    private static final int CAN_RAW = 1;
    private static final int SOL_CAN_RAW = 101;
    private static final int CAN_RAW_FD_FRAMES = 5;

    @Override
    public Set<String> schemes() {
        return Set.of("can");
    }

    @Override
    public Medium medium() {
        return Medium.DATAGRAM;
    }

    @Override
    public void check(LinkUri uri) {
        uri.allowParameters();
        if (!uri.target().matches("\\w[\\w.-]{0,14}")) {
            throw new RefusedException("'" + uri + "' names no interface; write it like can:can0");
        }
    }

    @Override
    public Port open(LinkUri uri) throws IOException {
        Libc.preload();
        int index = indexOf(uri.target());
        int socket = Libc.require("socket", AF_CAN, SOCK_RAW | Libc.O_CLOEXEC, CAN_RAW);
        try {
            Libc.require("setsockopt", socket, SOL_CAN_RAW, CAN_RAW_FD_FRAMES, new int[] {1}, Integer.BYTES);
            // struct sockaddr_can on a little-endian processor
            int[] address = {AF_CAN, index, 0, 0, 0, 0};
            Libc.require("bind", socket, address, address.length * Integer.BYTES);
            return new Port.Packets(AdoptedFile.of(socket).file(), new CanFdFormat());
        } finally {
            Libc.call("close", socket);
        }
    }

    /** The kernel would let a socket bind to an interface that is down or not in FD mode, and then fail each write. */
    private static int indexOf(String name) throws IOException {
        if (!property(name, "type").equals(ARPHRD_CAN)) {
            throw new IOException(name + " is not a CAN interface");
        }
        if ((Integer.decode(property(name, "flags")) & IFF_UP) == 0) {
            throw new PortAbsentException("CAN interface " + name + " is down");
        }
        if (Integer.parseInt(property(name, "mtu")) < CANFD_MTU) {
            throw new IOException(name + " is not in CAN FD mode; set it up with 'fd on'");
        }
        return Integer.parseInt(property(name, "ifindex"));
    }

    private static String property(String name, String key) throws IOException {
        try {
            return Files.readString(INTERFACES.resolve(name).resolve(key)).strip();
        } catch (NoSuchFileException e) {
            throw new PortAbsentException("CAN interface " + name + " is not there");
        }
    }
}
