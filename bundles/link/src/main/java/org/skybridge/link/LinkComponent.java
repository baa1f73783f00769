package org.skybridge.link;

import org.jspecify.annotations.Nullable;
import org.osgi.annotation.bundle.Capability;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;
import org.skybridge.api.link.Links;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.route.Router;
import org.skybridge.api.wire.Framing;
import org.skybridge.api.wire.Transport;

/** Offers the links, and hands them providers as they come and go. Each unbinding returns when the loop has let go. */
@Component(service = {})
@Capability(
        namespace = "osgi.service",
        attribute = "objectClass:List<String>=\"org.skybridge.api.link.Links\"",
        effective = "active")
public final class LinkComponent {
    private final LinkManager links;
    private @Nullable ServiceRegistration<Links> service;

    @Activate
    public LinkComponent(
            @Reference Loop loop, @Reference Buffers buffers, @Reference Router router, BundleContext context) {
        SessionFolder sessions = SessionFolder.in(loop, context.getProperty("skybridge.state"));
        links = new LinkManager(loop, buffers, router, System.getenv(), sessions);
    }

    @Activate
    void activate(BundleContext context) {
        service = context.registerService(Links.class, links, null);
    }

    @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
    void addProtocol(Protocol protocol) {
        links.add(protocol);
    }

    void removeProtocol(Protocol protocol) {
        links.remove(protocol);
    }

    @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
    void addTransport(Transport transport) {
        links.add(transport);
    }

    void removeTransport(Transport transport) {
        links.remove(transport);
    }

    @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
    void addFraming(Framing framing) {
        links.add(framing);
    }

    void removeFraming(Framing framing) {
        links.remove(framing);
    }

    @Deactivate
    void deactivate() {
        if (service != null) {
            service.unregister();
        }
        links.close();
    }
}
