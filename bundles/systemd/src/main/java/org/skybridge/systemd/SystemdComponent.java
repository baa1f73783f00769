package org.skybridge.systemd;

import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.skybridge.api.loop.Loop;

/**
 * Does nothing, and loads no native code, without {@code NOTIFY_SOCKET}. As the program {@code ready} it tells systemd
 * that the gateway serves.
 */
@Component(immediate = true, property = "skybridge.program=ready")
public final class SystemdComponent implements ToIntFunction<List<String>> {
    /** A system property, so that the watchdog goes on after an update of this bundle or the scheduler. */
    private static final String READY = "skybridge.systemd.ready";

    private final Loop loop;
    private final @Nullable NotifySocket socket;
    private final @Nullable Watchdog watchdog;

    @Activate
    public SystemdComponent(@Reference Loop loop) throws IOException {
        this.loop = loop;
        String name = System.getenv().getOrDefault("NOTIFY_SOCKET", "");
        socket = name.isEmpty() ? null : new NotifySocket(name);
        OptionalLong timeoutNs = socket == null ? OptionalLong.empty() : Watchdog.timeoutNs(System.getenv());
        watchdog = socket == null || timeoutNs.isEmpty() ? null : new Watchdog(loop, socket, timeoutNs.getAsLong());
        if (watchdog != null && Boolean.getBoolean(READY)) {
            watchdog.start();
        }
    }

    @Deactivate
    void deactivate() throws IOException {
        if (watchdog != null) {
            watchdog.close();
        }
        if (socket != null) {
            socket.close();
        }
    }

    @Override
    public int applyAsInt(List<String> arguments) {
        // Returns only once the loop has turned.
        loop.run("systemd readiness", () -> {});
        boolean told = socket == null || socket.send("READY=1");
        // The first feed arms systemd's timer. Before readiness, that would kill a slow start long before
        // TimeoutStartSec.
        System.setProperty(READY, "true");
        if (watchdog != null) {
            watchdog.start();
        }
        return told ? 0 : 1;
    }
}
