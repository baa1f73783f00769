package org.skybridge.shell.commands;

import static org.osgi.service.component.annotations.ReferenceCardinality.OPTIONAL;
import static org.osgi.service.component.annotations.ReferencePolicyOption.GREEDY;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.skybridge.api.RefusedException;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.api.topic.Topic;
import org.skybridge.api.types.MessageType;
import org.skybridge.api.types.Types;
import org.skybridge.internal.core.Doctor;
import org.skybridge.internal.core.FindingSource;
import org.skybridge.internal.core.GatewayFile;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.RouteInfo;
import org.skybridge.internal.core.Router;
import org.skybridge.internal.text.Words;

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
        return known == null ? null : known.find(name);
    }

    /** The definition that a node's samples really have. */
    @Nullable
    MessageType layoutOf(TopicId node, String type, int bytes) {
        Types known = types;
        MessageType layout = known == null ? null : known.layoutOf(node, type, bytes);
        Links running = links;
        return layout != null || running == null ? layout : running.frameType(type);
    }

    /** What an application on {@code local} uses. The router converts that to a device's layout. Refused if there is none. */
    MessageType definitionOf(String type) {
        MessageType definition = type(type);
        if (definition == null) {
            throw new RefusedException("there is no definition of " + Words.printable(type)
                    + "; add its package to 'types:' or AMENT_PREFIX_PATH, or give the bytes with --hex");
        }
        return definition;
    }

    /** The types that anything gives a topic of this name: a route, a network, a node, or a device's reader. */
    Set<String> typesOfTopic(String name) {
        Set<String> found = new TreeSet<>();
        router().routes().stream()
                .filter(route -> route.topic().equals(name) || route.as().equals(name))
                .map(RouteInfo::type)
                .filter(type -> !isService(type))
                .forEach(found::add);
        declaredTopics()
                .filter(topic -> topic.name().equals(name))
                .map(Topic::type)
                .forEach(found::add);
        for (TopicInfo node : registry().topics()) {
            if (node.id().name().equals(name) && node.spec() != null) {
                found.add(node.spec().type());
            }
        }
        found.remove("");
        return found;
    }

    static boolean isService(String type) {
        return type.matches("\\w+/srv/[A-Za-z0-9]+|\\w+/action/\\w+_(SendGoal|GetResult)");
    }

    public Stream<String> topicNames() {
        return Stream.concat(
                Stream.ofNullable(registry)
                        .flatMap(known -> known.topics().stream())
                        .map(node -> node.id().name()),
                declaredTopics().map(Topic::name));
    }

    public Stream<String> serviceNames() {
        return Stream.ofNullable(router)
                .flatMap(running -> running.services().stream())
                .map(info -> info.service().name());
    }

    private Stream<Topic> declaredTopics() {
        return Stream.ofNullable(router)
                .flatMap(running -> Stream.concat(
                        running.offers().values().stream().flatMap(List::stream), running.readers().stream()));
    }

    private static <T> T present(@Nullable T service, String bundle) {
        if (service == null) {
            throw new RefusedException(Doctor.notServing(bundle) + "; see 'lb' and 'scr:list'");
        }
        return service;
    }
}
