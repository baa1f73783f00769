package org.skybridge.registry;

import org.osgi.annotation.bundle.Capability;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.registry.Registry;
import org.skybridge.internal.core.Handover;

/** Registers the service by hand, since the hand-over must begin before its users are unbound. */
@Component(
        service = {},
        immediate = true)
@Capability(
        namespace = "osgi.service",
        effective = "active",
        attribute = "objectClass:List<String>=\"org.skybridge.api.registry.Registry\"")
public final class RegistryComponent {
    private final Handover handover;
    private final TopicRegistry registry;
    private final ServiceRegistration<Registry> registration;

    @Activate
    public RegistryComponent(
            BundleContext context, @Reference Loop loop, @Reference Buffers buffers, @Reference Handover handover) {
        this.handover = handover;
        registry = new TopicRegistry(buffers, loop::clockNs);
        registry.collect(handover);
        registration = context.registerService(Registry.class, registry, null);
    }

    @Deactivate
    void deactivate() {
        registry.beginHandover();
        try {
            registration.unregister();
        } finally {
            registry.leave(handover);
        }
    }
}
