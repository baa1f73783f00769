package org.skybridge.router;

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
import org.skybridge.api.loop.Loop;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.route.Transform;
import org.skybridge.internal.core.CallObserver;
import org.skybridge.internal.core.ResumableRouter;
import org.skybridge.internal.core.Router;
import org.skybridge.internal.types.TypeStore;

/** Offers the router, and hands it the registry, the definitions and the transforms as they come and go. */
@Component(service = {})
@Capability(
        namespace = "osgi.service",
        attribute =
                "objectClass:List<String>=\"org.skybridge.internal.core.Router,org.skybridge.internal.core.ResumableRouter\"",
        effective = "active")
public final class RouterComponent {
    private final Loop loop;
    private final RuleRouter router;
    private final AtomicReference<@Nullable Registry> registry = new AtomicReference<>();
    private final AtomicReference<@Nullable TypeStore> types = new AtomicReference<>();
    private @Nullable ServiceRegistration<?> service;

    @Activate
    public RouterComponent(@Reference Loop loop) {
        this.loop = loop;
        router = loop.call("start the router", () -> new RuleRouter(loop));
    }

    @Activate
    void activate(BundleContext context) {
        service = context.registerService(
                new String[] {Router.class.getName(), ResumableRouter.class.getName()}, router, null);
    }

    @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
    void setRegistry(Registry bound) {
        registry.set(bound);
        loop.run("attach the registry", () -> router.useRegistry(bound));
    }

    void unsetRegistry(Registry unbound) {
        if (registry.compareAndSet(unbound, null)) {
            loop.run("detach the registry", () -> router.useRegistry(null));
        }
    }

    @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
    void setTypes(TypeStore bound) {
        types.set(bound);
        loop.run("attach the definitions", () -> router.useTypes(bound));
    }

    void unsetTypes(TypeStore unbound) {
        if (types.compareAndSet(unbound, null)) {
            loop.run("detach the definitions", () -> router.useTypes(null));
        }
    }

    @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
    void addTransform(Transform transform) {
        loop.run("add a transform", () -> router.addTransform(transform));
    }

    void updatedTransform(Transform transform) {
        loop.run("follow a transform", router::reviseTransformed);
    }

    void removeTransform(Transform transform) {
        loop.run("remove a transform", () -> router.removeTransform(transform));
    }

    @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
    void addCallObserver(CallObserver observer) {
        loop.run("observe calls", () -> router.callObservers().add(observer));
    }

    void removeCallObserver(CallObserver observer) {
        loop.run("stop observing calls", () -> router.callObservers().remove(observer));
    }

    @Deactivate
    void deactivate() {
        if (service != null) {
            service.unregister();
        }
        registry.set(null);
        loop.run("stop the router", router::close);
    }
}
