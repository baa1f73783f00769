package org.skybridge.shell;

import static org.osgi.service.component.annotations.ReferenceCardinality.OPTIONAL;
import static org.osgi.service.component.annotations.ReferencePolicyOption.GREEDY;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.felix.service.command.CommandProcessor;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.skybridge.api.RefusedException;
import org.skybridge.api.link.Links;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.plan.GatewayFile;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.route.Router;
import org.skybridge.api.types.MessageType;
import org.skybridge.api.types.Types;

/** What the commands look at. Any of it may be away, so commands ask each time and keep nothing. */
@Component(service = Services.class, immediate = true)
public final class Services {
    @Reference(cardinality = OPTIONAL, policyOption = GREEDY)
    volatile @Nullable Loop loop;

    @Reference(cardinality = OPTIONAL, policyOption = GREEDY)
    volatile @Nullable Links links;

    @Reference(cardinality = OPTIONAL, policyOption = GREEDY)
    volatile @Nullable Router router;

    @Reference(cardinality = OPTIONAL, policyOption = GREEDY)
    volatile @Nullable Registry registry;

    @Reference(cardinality = OPTIONAL, policyOption = GREEDY)
    volatile @Nullable Types types;

    @Reference(cardinality = OPTIONAL, policyOption = GREEDY)
    volatile @Nullable GatewayFile file;

    private final List<ServiceRegistration<?>> registrations = new ArrayList<>();

    @Activate
    void activate(BundleContext context) {
        for (Object commands : commands()) {
            Map<String, Object> properties = Map.of(
                    CommandProcessor.COMMAND_SCOPE,
                    Help.SCOPE,
                    CommandProcessor.COMMAND_FUNCTION,
                    Help.namesIn(commands.getClass()));
            registrations.add(context.registerService(Object.class, commands, FrameworkUtil.asDictionary(properties)));
        }
    }

    @Deactivate
    void deactivate() {
        registrations.forEach(ServiceRegistration::unregister);
    }

    List<Object> commands() {
        return List.of(
                new Listings(this),
                new Changes(this),
                new Doctor(this),
                new Watching(this),
                new Pub(this),
                new Top(this),
                new Help());
    }

    Loop loop() {
        return present(loop, "scheduler");
    }

    Links links() {
        return present(links, "link");
    }

    Router router() {
        return present(router, "router");
    }

    Registry registry() {
        return present(registry, "registry");
    }

    GatewayFile file() {
        return present(file, "bridge");
    }

    @Nullable
    MessageType type(String name) {
        Types known = types;
        return known == null ? null : known.find(name);
    }

    static String absent(String bundle) {
        return "the bundle org.skybridge." + bundle + " is not serving";
    }

    private static <T> T present(@Nullable T service, String bundle) {
        if (service == null) {
            throw new RefusedException(absent(bundle) + "; see 'lb' and 'scr:list'");
        }
        return service;
    }
}
