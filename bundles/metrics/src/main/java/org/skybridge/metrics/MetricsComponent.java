package org.skybridge.metrics;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.registry.Registry;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.Router;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the server if the framework property {@code skybridge.metrics} asks for it; otherwise no HTTP or Prometheus code
 * is loaded. As the program {@code metrics} it tells the launcher whether the server is listening.
 */
@Component(immediate = true, property = "skybridge.program=metrics")
public final class MetricsComponent implements ToIntFunction<List<String>> {
    private static final Logger LOG = LoggerFactory.getLogger(MetricsComponent.class);

    @Reference(cardinality = ReferenceCardinality.OPTIONAL)
    private volatile @Nullable Loop loop;

    @Reference(cardinality = ReferenceCardinality.OPTIONAL)
    private volatile @Nullable Links links;

    @Reference(cardinality = ReferenceCardinality.OPTIONAL)
    private volatile @Nullable Router router;

    @Reference(cardinality = ReferenceCardinality.OPTIONAL)
    private volatile @Nullable Registry registry;

    private volatile @Nullable Handle server;

    @Activate
    void activate(BundleContext context) {
        String where = context.getProperty("skybridge.metrics");
        if (where == null) {
            return;
        }
        try {
            MetricsServer started =
                    MetricsServer.start(where, () -> new GatewayServices(loop, links, router, registry));
            server = started;
            InetSocketAddress address = started.address();
            if (address.getAddress().isLoopbackAddress()) {
                LOG.info(
                        "serving metrics on port {} to this host only; for others, give --metrics 0.0.0.0:{}",
                        address.getPort(),
                        address.getPort());
            } else {
                LOG.info("serving metrics on {}, with no authentication", where);
            }
        } catch (IOException e) {
            LOG.error("cannot serve metrics: {}", e.getMessage());
        }
    }

    @Deactivate
    void deactivate() {
        Handle running = server;
        if (running != null) {
            running.close();
        }
    }

    @Override
    public int applyAsInt(List<String> arguments) {
        return server == null ? 1 : 0;
    }
}
