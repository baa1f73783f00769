package org.skybridge.transport.serial;

import java.io.IOException;
import java.util.Set;
import org.osgi.service.component.annotations.Component;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Medium;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.Transport;
import org.skybridge.internal.linux.Libc;

/** {@code serial:PATH?baud=N&flow=rtscts}. JNA is loaded when the first port is opened. */
@Component
public final class SerialTransport implements Transport {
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
        LineSettings.of(uri);
    }

    @Override
    public Port open(LinkUri uri) throws IOException {
        LineSettings settings = LineSettings.of(uri);
        // JNA unpacks a file, and the disk may be full by the time that the port is plugged in.
        Libc.preload();
        DeviceNode node = DeviceNode.find(settings.path());
        try (Terminal terminal = Terminal.open(node)) {
            terminal.lock();
            terminal.configure(settings);
            terminal.discardBuffered();
            return terminal.toPort(node.bytesPerSecond(settings.baud()));
        }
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
