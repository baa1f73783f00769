package org.skybridge.transport.serial;

import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import org.osgi.service.component.annotations.Component;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Medium;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.Transport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code serial:PATH?baud=N&flow=rtscts}. JNA is loaded when the first port is opened. */
@Component
public final class SerialTransport implements Transport {
    private static final Logger LOG = LoggerFactory.getLogger(SerialTransport.class);

    @Override
    public Set<String> schemes() {
        return Set.of("serial");
    }

    @Override
    public Medium medium() {
        return Medium.SERIAL;
    }

    @Override
    public void check(LinkUri uri) {
        uri.allowParameters("baud", "flow");
        LineSettings.of(uri);
    }

    @Override
    public Port open(LinkUri uri) throws IOException {
        LineSettings settings = LineSettings.of(uri);

        DeviceNode node = DeviceNode.find(settings.path());
        try (Terminal terminal = Terminal.open(node)) {
            terminal.lock();
            terminal.configure(settings);
            // FTDI's usual 16 ms is more than the 10 ms round trip that PX4 accepts for time sync.
            if (node.hasLatencyTimer()) {
                terminal.askForLowLatency();
                latencyWarning(node).ifPresent(LOG::warn);
            }
            terminal.discardBuffered();
            return terminal.toPort(node.bytesPerSecond(settings.baud()));
        }
    }

    static Optional<String> latencyWarning(DeviceNode node) throws IOException {
        int ms = node.latencyMs();
        return ms <= 1
                ? Optional.empty()
                : Optional.of("serial port " + node.path() + " was denied low latency and holds bytes for " + ms
                        + " ms, so PX4's time sync may fail. Put this line in /etc/udev/rules.d/99-skybridge.rules and replug: "
                        + "ACTION==\"add\", SUBSYSTEM==\"usb-serial\", ATTR{latency_timer}=\"1\"");
    }

    @Override
    public long retune(LinkUri uri) throws IOException {
        LineSettings settings = LineSettings.of(uri);
        DeviceNode node = DeviceNode.find(settings.path());
        // Settings belong to the device, so a second descriptor changes them for the one that the link holds.
        try (Terminal terminal = Terminal.open(node)) {
            terminal.configure(settings);
            return node.bytesPerSecond(settings.baud());
        }
    }
}
