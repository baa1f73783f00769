package org.skybridge.mavlink;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.skybridge.api.loop.Loop;
import org.skybridge.internal.core.FindingSource;
import org.skybridge.internal.yaml.FileSnapshot;
import org.skybridge.internal.yaml.Importer;
import org.skybridge.internal.yaml.Section;
import org.skybridge.internal.yaml.YamlValue;
import org.skybridge.mavlink.log.LogSettings;
import org.skybridge.mavlink.log.Logs;

/** The gateway file's {@code mavlink_log}. */
@Component(
        property = Section.KEY + "=mavlink_log",
        // A section's arrival makes the bridge read its source again, which may need the importer. So that comes first.
        reference =
                @Reference(
                        name = "importer",
                        service = Importer.class,
                        target = "(" + Importer.KEY + "=mavlink-router)"))
public final class LogSection implements Section {
    private final BundleContext context;
    private final Loop loop;
    private final MavlinkProtocol protocol;
    private @Nullable Logs logs;
    private @Nullable ServiceRegistration<FindingSource> findings;
    private boolean deactivated;

    @Activate
    public LogSection(BundleContext context, @Reference Loop loop, @Reference MavlinkProtocol protocol) {
        this.context = context;
        this.loop = loop;
        this.protocol = protocol;
    }

    @Override
    public Runnable read(YamlValue value, FileSnapshot files) {
        Optional<LogSettings> settings = LogSettings.read(value);
        return () -> settings.ifPresent(this::apply);
    }

    private synchronized void apply(LogSettings settings) {
        if (!deactivated && (logs == null || !logs.settings().equals(settings))) {
            remove();
            logs = loop.call("start MAVLink's logs", () -> new Logs(loop, protocol.network(), settings));
            findings = context.registerService(FindingSource.class, logs, null);
        }
    }

    @Deactivate
    synchronized void deactivate() {
        deactivated = true;
        remove();
    }

    @Override
    public synchronized void remove() {
        if (logs != null && findings != null) {
            findings.unregister();
            logs.close();
        }
        logs = null;
        findings = null;
    }
}
