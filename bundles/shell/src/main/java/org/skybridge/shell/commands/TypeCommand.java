package org.skybridge.shell.commands;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.skybridge.api.RefusedException;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.types.MessageType;
import org.skybridge.internal.core.ServiceInfo;
import org.skybridge.internal.text.Words;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints definitions. */
public final class TypeCommand {
    private final Services services;

    /** {@code bytes} is 0 if the size varies. */
    record TypeRow(String name, int bytes, String hash, String definition) {}

    TypeCommand(Services services) {
        this.services = services;
    }

    @Command(name = "type", description = "Print the definition of a type, a topic or a service")
    public void type(
            @Option(names = "--json", description = ListCommands.AS_JSON) boolean json,
            @Parameters(paramLabel = "NAME", description = "such as VehicleStatus, std_msgs/msg/String or /cmd_vel")
                    String name) {
        List<TypeRow> rows = find(name).stream()
                .map(type -> new TypeRow(type.name(), type.fixedSize(), type.hash(), type.definition()))
                .toList();
        if (ListCommands.printedAsJson(json, rows)) {
            return;
        }
        for (TypeRow row : rows) {
            System.out.println(Words.printable("# " + row.name() + ", "
                    + (row.bytes() == 0 ? "variable size" : Words.count(row.bytes(), "byte")) + ", " + row.hash()));
            row.definition().lines().forEach(line -> System.out.println(Words.printable(line.replace('\t', ' '))));
        }
    }

    private List<MessageType> find(String name) {
        List<MessageType> inUse =
                Stream.concat(ofTopic(name), ofService(name)).distinct().toList();
        if (!inUse.isEmpty()) {
            return inUse;
        }
        List<MessageType> all = Stream.ofNullable(services.types)
                .flatMap(types -> types.all().stream())
                .toList();
        // A service stands for its request and its reply.
        Map<String, List<MessageType>> byName = all.stream()
                .filter(type -> Stream.of(type.name(), wholeName(type))
                        .anyMatch(full -> spellings(full).contains(name)))
                .collect(Collectors.groupingBy(TypeCommand::wholeName, TreeMap::new, Collectors.toList()));
        if (byName.size() > 1) {
            throw new RefusedException(
                    Words.printable("'" + name + "' may be " + String.join(" or ", byName.keySet())));
        }
        if (byName.isEmpty()) {
            Stream<String> known = name.startsWith("/")
                    ? Stream.concat(services.topicNames(), services.serviceNames())
                    : all.stream().map(type -> spellings(wholeName(type)).get(name.contains("/") ? 0 : 2));
            throw new RefusedException(
                    Words.unknown(name.startsWith("/") ? "topic" : "type", name, known.collect(Collectors.toSet())));
        }
        List<MessageType> parts = byName.values().iterator().next();
        return parts.size() == 1
                ? parts
                : parts.stream()
                        .filter(type -> !type.name().equals(wholeName(type)))
                        .toList();
    }

    /** What its samples really have, where it has any. */
    private Stream<MessageType> ofTopic(String name) {
        List<MessageType> layouts = new ArrayList<>();
        for (TopicInfo node : services.registry().topics()) {
            TopicSpec spec = node.spec();
            if (node.id().name().equals(name) && spec != null && node.generation() > 0) {
                Stream.ofNullable(services.layoutOf(node.id(), spec.type(), (int) (node.bytes() / node.generation())))
                        .forEach(layouts::add);
            }
        }
        return layouts.isEmpty() ? services.typesOfTopic(name).stream().map(services::definitionOf) : layouts.stream();
    }

    private Stream<MessageType> ofService(String name) {
        return services.router().services().stream()
                .map(ServiceInfo::service)
                .filter(service -> service.name().equals(name))
                .flatMap(service -> Stream.of(service.requestType(), service.replyType()))
                .map(services::definitionOf);
    }

    private static String wholeName(MessageType type) {
        return type.name().contains("/srv/") ? type.name().replaceFirst("_(Request|Response)$", "") : type.name();
    }

    /** As {@code pkg/msg/Type}, {@code pkg/Type} and {@code Type}. */
    private static List<String> spellings(String full) {
        return List.of(full, full.replaceFirst("/\\w+/", "/"), full.substring(full.lastIndexOf('/') + 1));
    }
}
