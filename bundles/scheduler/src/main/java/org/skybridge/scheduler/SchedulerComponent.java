package org.skybridge.scheduler;

import java.io.IOException;
import java.util.List;
import org.osgi.annotation.bundle.Capability;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Loop;

/** Starts the loop and offers it, with the buffer budget: half of the heap. */
@Component(service = {})
@Capability(
        namespace = "osgi.service",
        attribute = "objectClass:List<String>=\"org.skybridge.api.loop.Loop,org.skybridge.api.loop.Buffers\"",
        effective = "active")
public final class SchedulerComponent {
    private final SelectorLoop loop;
    private final LoopThreads threads;
    private final List<ServiceRegistration<?>> services;

    @Activate
    public SchedulerComponent(BundleContext context) throws IOException {
        BufferBudget buffers = new BufferBudget(Runtime.getRuntime().maxMemory() / 2);
        loop = new SelectorLoop(Platform.SYSTEM, buffers);
        threads = new LoopThreads(loop, Boolean.parseBoolean(context.getProperty("skybridge.loop.embedded")));
        services = List.of(
                context.registerService(Buffers.class, buffers, null), context.registerService(Loop.class, loop, null));
    }

    @Deactivate
    void deactivate() {
        // Users let go first, and need a running loop to do so.
        services.forEach(ServiceRegistration::unregister);
        threads.close();
        loop.close();
    }
}
