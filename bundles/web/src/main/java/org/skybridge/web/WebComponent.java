package org.skybridge.web;

import static org.osgi.service.component.annotations.ReferenceCardinality.OPTIONAL;
import static org.osgi.service.component.annotations.ReferencePolicyOption.GREEDY;

import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferencePolicy;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.types.Types;
import org.skybridge.internal.core.FindingSource;
import org.skybridge.internal.core.GatewayFile;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.Recorder;
import org.skybridge.internal.core.Router;
import org.skybridge.internal.yaml.FileSnapshot;
import org.skybridge.internal.yaml.Section;
import org.skybridge.internal.yaml.YamlValue;
import org.skybridge.web.channel.GatewayServices;
import org.skybridge.web.http.WebSettings;

/** Runs a {@link WebServer} for the key {@code web}. Viewers stay connected while the services that they read are updated. */
@Component(property = Section.KEY + "=web")
public final class WebComponent implements Section {
    private record Running(WebServer server, ServiceRegistration<FindingSource> findings) {}

    private final BundleContext context;
    private final Loop loop;
    private final AtomicReference<@Nullable Registry> registry = new AtomicReference<>();

    @Reference(cardinality = OPTIONAL, policyOption = GREEDY)
    private volatile @Nullable Router router;

    @Reference(cardinality = OPTIONAL, policyOption = GREEDY)
    private volatile @Nullable Links links;

    @Reference(cardinality = OPTIONAL, policyOption = GREEDY)
    private volatile @Nullable Types types;

    @Reference(cardinality = OPTIONAL, policyOption = GREEDY)
    private volatile @Nullable GatewayFile file;

    @Reference(cardinality = OPTIONAL, policyOption = GREEDY)
    private volatile @Nullable Recorder recorder;

    @Reference(policyOption = GREEDY)
    private volatile List<FindingSource> findingSources = List.of();

    private volatile @Nullable Running running;
    private boolean deactivated;

    @Activate
    public WebComponent(BundleContext context, @Reference Loop loop) {
        this.context = context;
        this.loop = loop;
    }

    @Reference(cardinality = OPTIONAL, policy = ReferencePolicy.DYNAMIC)
    void bindRegistry(Registry service) {
        registry.set(service);
        Running now = running;
        if (now != null) {
            now.server.onServicesChanged();
        }
    }

    void unbindRegistry(Registry service) {
        registry.compareAndSet(service, null);
    }

    @Override
    public Runnable read(YamlValue value, FileSnapshot files) {
        WebSettings settings = WebSettings.read(value, files);
        return () -> apply(settings);
    }

    /** Other settings start the server anew, which also ends the connections that they no longer allow. */
    private synchronized void apply(WebSettings settings) {
        Running now = running;
        if (deactivated || (now != null && now.server.settings().equals(settings))) {
            return;
        }
        remove();
        WebServer server = new WebServer(
                settings,
                () -> new GatewayServices(loop, registry.get(), router, links, types, file, recorder, findingSources));
        running = new Running(server, context.registerService(FindingSource.class, server, null));
        server.start();
    }

    @Override
    public synchronized void remove() {
        Running now = running;
        running = null;
        if (now != null) {
            now.findings.unregister();
            now.server.close();
        }
    }

    @Deactivate
    synchronized void deactivate() {
        deactivated = true;
        remove();
    }
}
