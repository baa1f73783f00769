package org.skybridge.transport.serial;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import org.skybridge.api.wire.Port;
import org.skybridge.internal.linux.AdoptedFile;
import org.skybridge.internal.linux.Libc;

/** A descriptor of a terminal, held while it is being set up. */
final class Terminal implements Closeable {

    private static final int O_RDWR = 2;
    private static final int O_NOCTTY = 0x100;
    private static final int O_NONBLOCK = 0x800;
    private static final int LOCK_EX = 2;
    private static final int LOCK_NB = 4;
    private static final int TCFLSH = 0x540B;
    private static final int TCIOFLUSH = 2;
    private static final int FIONBIO = 0x5421;
    private static final int TIOCSPTLCK = 0x40045431;
    private static final int TIOCGPTN = 0x80045430;
    private static final int TIOCGSERIAL = 0x541E;
    private static final int TIOCSSERIAL = 0x541F;

    // struct serial_struct in 32-bit words. It is shorter on a 32-bit processor, with the flags in the same place.
    private static final int SERIAL_WORDS = 18;
    private static final int SERIAL_FLAGS = 4;
    private static final int ASYNC_LOW_LATENCY = 1 << 13;

    private static final int EPERM = 1;
    private static final int ENOENT = 2;
    private static final int EIO = 5;
    private static final int ENXIO = 6;
    private static final int EWOULDBLOCK = 11;
    private static final int EACCES = 13;
    private static final int EBUSY = 16;
    private static final int ENODEV = 19;
    private static final int ENOTTY = 25;

    /** A receiver loses step with a sender whose rate is further off than this. */
    private static final double BAUD_TOLERANCE = 0.05;

    private final DeviceNode node;
    private final int descriptor;

    private Terminal(DeviceNode node, int descriptor) {
        this.node = node;
        this.descriptor = descriptor;
    }

    /** Does not wait for a carrier, and does not make the port this process's controlling terminal. */
    static Terminal open(DeviceNode node) throws IOException {
        int flags = O_RDWR | O_NOCTTY | O_NONBLOCK | Libc.O_CLOEXEC;
        return new Terminal(node, call(node.path(), "open", node.path().toString(), flags));
    }

    /** Takes the advisory lock that picocom and pySerial also use. It lasts until the file is closed. */
    void lock() throws IOException {
        call(node.path(), "flock", descriptor, LOCK_EX | LOCK_NB);
    }

    /** If the driver does not take the settings, the port is left as it was. Either way, closing it no longer drops DTR and RTS. */
    void configure(LineSettings settings) throws IOException {
        Termios before = read();
        ioctl(Termios.SET, Termios.raw(settings).bytes());
        Termios taken = read();
        boolean wrongRate = Math.abs(taken.baud() - settings.baud()) > settings.baud() * BAUD_TOLERANCE;
        if (!node.usb() && (wrongRate || taken.rtsCts() != settings.rtsCts())) {
            ioctl(Termios.SET, before.withoutHangUp().bytes());
            // A driver that refuses a rate goes back to its last one or to 9600, which says nothing of its limit.
            throw new IOException("serial port " + node.path()
                    + (wrongRate
                            ? " cannot run at " + settings.baud()
                                    + " baud; set both ends to a rate that its adapter or UART supports"
                            : " works only with flow=" + (taken.rtsCts() ? "rtscts" : "none")));
        }
    }

    /** For a new pseudo-terminal: returns the number under {@code /dev/pts} by which its far end can now be opened. */
    int unlockFarEnd() throws IOException {
        int[] number = new int[1];
        ioctl(TIOCSPTLCK, new int[] {0});
        ioctl(TIOCGPTN, number);
        return number[0];
    }

    /** The driver may refuse, which its latency timer then shows. */
    void askForLowLatency() throws IOException {
        int[] serial = new int[SERIAL_WORDS];
        if (Libc.call("ioctl", descriptor, TIOCGSERIAL, serial) == 0) {
            serial[SERIAL_FLAGS] |= ASYNC_LOW_LATENCY;
            Libc.call("ioctl", descriptor, TIOCSSERIAL, serial);
        }
    }

    void discardBuffered() throws IOException {
        ioctl(TCFLSH, TCIOFLUSH);
    }

    /**
     * A port in blocking mode that shares this descriptor's lock and outlives it. The JDK's own way of opening would
     * create a missing file, and make the port a service's controlling terminal, whose unplugging sends SIGHUP.
     */
    Port.Device toPort(long bytesPerSecond) throws IOException {
        ioctl(FIONBIO, new int[] {0});
        AdoptedFile adopted = AdoptedFile.of(descriptor);
        return new Port.Device(adopted.file(), bytesPerSecond, adopted.descriptor());
    }

    @Override
    public void close() throws IOException {
        Libc.call("close", descriptor);
    }

    private Termios read() throws IOException {
        Termios termios = new Termios();
        ioctl(Termios.GET, termios.bytes());
        return termios;
    }

    private void ioctl(int request, Object argument) throws IOException {
        call(node.path(), "ioctl", descriptor, request, argument);
    }

    private static int call(Path port, String function, Object... arguments) throws IOException {
        int result = Libc.call(function, arguments);
        if (result < 0) {
            throw failure(port, -result);
        }
        return result;
    }

    static IOException failure(Path port, int errno) throws IOException {
        return switch (errno) {
            case ENOENT, ENXIO, ENODEV, EIO -> DeviceNode.absent(port);
            case EACCES, EPERM ->
                new AccessDeniedException(
                        port.toString(), null, "no permission to open this serial port; join its group, often dialout");
            case EBUSY, EWOULDBLOCK -> new IOException("serial port " + port + " is in use by another link or program");
            case ENOTTY -> DeviceNode.notATerminal(port);
            default -> new IOException("serial port " + port + ": " + Libc.describe(errno));
        };
    }
}
