package org.skybridge.link;

import java.util.concurrent.atomic.AtomicReference;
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
import org.skybridge.api.link.Protocol;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.wire.Framing;
import org.skybridge.api.wire.Transport;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.ResumableRouter;
import org.skybridge.link.exchange.ReplaceableRouter;
import org.skybridge.link.host.ThisHost;
import org.skybridge.link.store.SessionFolder;

/** Offers the links, and hands them providers as they come and go. Each unbinding returns when the loop has let go. */
@Component(service = {})
@Capability(
        namespace = "osgi.service",
        attribute = "objectClass:List<String>=\"org.skybridge.internal.core.Links\"",
        effective = "active")
public final class LinkComponent {
    private final LinkManager links;
    private final Loop loop;
    private final BundleContext context;
    private final ReplaceableRouter router;
    private final AtomicReference<@Nullable ResumableRouter> bound = new AtomicReference<>();
    private @Nullable ServiceRegistration<Links> service;
    private boolean active;

    @Activate
    public LinkComponent(@Reference Loop loop, @Reference Buffers buffers, BundleContext context) {
        this.loop = loop;
        this.context = context;
        router = new ReplaceableRouter(loop);
        SessionFolder sessions = SessionFolder.in(loop, context.getProperty("skybridge.state"));
        links = new LinkManager(loop, buffers, router, System.getenv(), sessions, new ThisHost());
    }

    @Activate
    synchronized void activate() {
        active = true;
        registerOnce();
    }

    /** The first plan needs a router. After that the links stay, with a router or without. */
    private synchronized void registerOnce() {
        if (active && service == null && bound.get() != null) {
            service = context.registerService(Links.class, links, null);
        }
    }

    @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
    void setRouter(ResumableRouter next) {
        bound.set(next);
        links.added(() -> router.bind(next));
        registerOnce();
    }

    void unsetRouter(ResumableRouter old) {
        if (bound.compareAndSet(old, null)) {
            loop.run("remove the router", router::unbind);
        }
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
    synchronized void deactivate() {
        active = false;
        if (service != null) {
            service.unregister();
        }
        links.close();
    }
}
