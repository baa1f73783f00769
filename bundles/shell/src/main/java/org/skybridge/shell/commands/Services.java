package org.skybridge.shell.commands;

import static org.osgi.service.component.annotations.ReferenceCardinality.OPTIONAL;
import static org.osgi.service.component.annotations.ReferencePolicyOption.GREEDY;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.skybridge.api.RefusedException;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.types.MessageType;
import org.skybridge.api.types.Types;
import org.skybridge.internal.core.Doctor;
import org.skybridge.internal.core.FindingSource;
import org.skybridge.internal.core.GatewayFile;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.Router;

/** The services that commands read. Each is null while its bundle is stopped or updated, so commands keep none. */
@Component(service = Services.class, immediate = true)
public final class Services {
    @Reference(cardinality = OPTIONAL, policyOption = GREEDY)
    volatile @Nullable Loop loop;

    @Reference(cardinality = OPTIONAL, policyOption = GREEDY)
    public volatile @Nullable Links links;

    @Reference(cardinality = OPTIONAL, policyOption = GREEDY)
    public volatile @Nullable Router router;

    @Reference(cardinality = OPTIONAL, policyOption = GREEDY)
    public volatile @Nullable Registry registry;

    @Reference(cardinality = OPTIONAL, policyOption = GREEDY)
    public volatile @Nullable Types types;

    @Reference(cardinality = OPTIONAL, policyOption = GREEDY)
    volatile @Nullable GatewayFile file;

    @Reference(policyOption = GREEDY)
    volatile List<FindingSource> findingSources = List.of();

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
        MessageType type = known == null ? null : known.find(name);
        Links running = links;
        return type != null || running == null ? type : running.frameType(name);
    }

    private static <T> T present(@Nullable T service, String bundle) {
        if (service == null) {
            throw new RefusedException(Doctor.notServing(bundle) + "; see 'lb' and 'scr:list'");
        }
        return service;
    }
}
