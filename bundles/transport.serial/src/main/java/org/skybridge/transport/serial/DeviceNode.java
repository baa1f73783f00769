package org.skybridge.transport.serial;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import org.skybridge.api.wire.PortAbsentException;
import org.skybridge.internal.linux.Libc;

/**
 * What the file system tells of a port before it is opened.
 *
 * @param usb whether it is either end of a USB CDC-ACM connection, where the baud rate means nothing
 * @param sysfs its folder there, which a pseudo-terminal lacks
 */
record DeviceNode(Path path, boolean usb, Path sysfs) {
    private static final int FILE_TYPE_MASK = 0xF000;
    private static final int CHARACTER_DEVICE = 0x2000;
    private static final int CDC_ACM_MAJOR = 166;
    private static final String LATENCY_TIMER = "device/latency_timer";

    /** A start bit, 8 data bits and a stop bit. */
    private static final int BITS_PER_BYTE = 10;

    static DeviceNode find(Path path) throws IOException {
        // Before the port is looked for: JNA unpacks a file, and the disk may be full by the time that it is plugged
        // in.
        Libc.preload();
        try {
            Map<String, Object> stat = Files.readAttributes(path, "unix:mode,rdev");
            if (((int) Objects.requireNonNull(stat.get("mode")) & FILE_TYPE_MASK) != CHARACTER_DEVICE) {
                throw notATerminal(path);
            }
            return of(path, (long) Objects.requireNonNull(stat.get("rdev")), Path.of("/sys/dev/char"));
        } catch (NoSuchFileException e) {
            throw absent(path);
        }
    }

    /** Asks sysfs, because merely opening some other devices, such as a watchdog, sets them going. */
    static DeviceNode of(Path path, long deviceNumber, Path sysfs) throws IOException {
        long major = (deviceNumber >> 8) & 0xFFF;
        long minor = (deviceNumber & 0xFF) | ((deviceNumber >> 12) & 0xFFF00);
        Path entry = sysfs.resolve(major + ":" + minor);
        // Pseudo-terminals have no entry.
        boolean listed = Files.exists(entry);
        if (listed && !Files.readSymbolicLink(entry.resolve("subsystem")).endsWith("tty")) {
            throw notATerminal(path);
        }
        boolean gadget = listed && entry.toRealPath().toString().contains("/ttyGS");
        return new DeviceNode(path, major == CDC_ACM_MAJOR || gadget, entry);
    }

    /** Whether it is a USB adapter that holds back what it receives for a while, as FTDI's do. */
    boolean hasLatencyTimer() {
        return Files.exists(sysfs.resolve(LATENCY_TIMER));
    }

    int latencyMs() throws IOException {
        return Integer.parseInt(Files.readString(sysfs.resolve(LATENCY_TIMER)).strip());
    }

    static PortAbsentException absent(Path path) {
        return new PortAbsentException("serial port " + path + " is not there");
    }

    static IOException notATerminal(Path path) {
        return new IOException(path + " is not a serial port");
    }

    long bytesPerSecond(int baud) {
        return usb ? 0 : baud / BITS_PER_BYTE;
    }
}
