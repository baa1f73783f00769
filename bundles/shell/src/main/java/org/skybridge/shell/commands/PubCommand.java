package org.skybridge.shell.commands;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.core.RouteInfo;
import org.skybridge.internal.text.Formats;
import org.skybridge.internal.text.Words;
import org.skybridge.shell.format.ValueEncoder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Publishes from the {@code local} link, as a deployed bundle would. */
public final class PubCommand {
    /** Time for a network's readers to match before the first sample, and to ask again for the last. */
    private static final long DISCOVERY_NS = ShellClient.SECOND_NS;

    private static final long DELIVERY_NS = 2 * ShellClient.SECOND_NS;
    private static final long POLL_NS = 20_000_000;

    private final Services services;
    private final ShellClient caller;

    PubCommand(Services services, ShellClient caller) {
        this.caller = caller;
        this.services = services;
    }

    @Command(name = "pub", description = "Publish a value from the link 'local'")
    public void pub(
            @Option(
                            names = "--type",
                            paramLabel = "TYPE",
                            defaultValue = "",
                            description = "where no device, route or network tells it")
                    String type,
            @Option(names = "-n", paramLabel = "N", defaultValue = "1", description = "publish this many times")
                    String count,
            @Option(names = "--rate", paramLabel = "HZ", defaultValue = "10", description = "at this rate; default 10")
                    String rate,
            @Option(names = "--hex", description = "VALUE is the CDR body, in hex") boolean hex,
            @Parameters(paramLabel = "TOPIC", description = "its name") String topic,
            @Parameters(paramLabel = "VALUE", description = "YAML or JSON, such as {data: hello}") String value) {
        long times = ShellClient.count(count);
        if (!rate.matches("\\d{1,4}(\\.\\d{1,3})?") || Double.parseDouble(rate) == 0) {
            throw new RefusedException("--rate needs a number from 0.001 to 9999, not '" + rate + "'");
        }
        if (!TopicPattern.parse(topic).isLiteral()) {
            throw new RefusedException("'" + topic + "' has a wildcard; name one topic");
        }
        Set<String> types = services.typesOfTopic(topic);
        if (Services.isService(type)
                || (types.isEmpty() && services.serviceNames().anyMatch(topic::equals))) {
            throw new RefusedException(Words.printable(topic) + " is a service, not a topic; use sky:call");
        }
        String typeName = type.isEmpty() ? onlyOne(types, topic) : type;
        byte[] body = hex ? ValueEncoder.ofHex(value) : ValueEncoder.ofYaml(services.definitionOf(typeName), value);
        TopicId id = TopicId.fromLocal(topic);
        TopicInfo node = services.registry().topic(id);
        TopicSpec shared = node != null && node.advertised() ? node.spec() : null;
        TopicSpec spec = shared != null && shared.type().equals(typeName)
                ? shared
                : new TopicSpec(typeName, TopicSpec.VARIABLE, Qos.DEFAULT);
        Publisher publisher = services.registry().advertise(id, spec);
        try {
            send(publisher, spec, body, times, (long) (1e9 / Double.parseDouble(rate)));
        } finally {
            // Closing unadvertises the node for every publisher, so one that was there before stays.
            Registry registry = services.registry;
            if (shared == null && registry != null) {
                // Closed first, which is when readers on other threads take what they have not read.
                publisher.close();
                registry.remove(id);
            }
        }
    }

    private void send(Publisher first, TopicSpec spec, byte[] body, long times, long intervalNs) {
        TopicId id = first.id();
        // The router hears of the node through the loop; this returns when it has.
        services.loop().run("sky:pub", () -> {});
        long startNs = System.nanoTime();
        while (routesOf(id).isEmpty() && System.nanoTime() - startNs < DISCOVERY_NS) {
            caller.sleepUntil(System.nanoTime() + POLL_NS);
        }
        boolean network = routesOf(id).stream().anyMatch(this::reachesNetwork);
        caller.sleepUntil(System.nanoTime() + (network ? DISCOVERY_NS : 0));
        Map<String, Long> before = forwarded(routesOf(id));
        Sample sample = new Sample().wrap(ByteBuffer.wrap(body), 0, body.length);
        Publisher publisher = first;
        long dueNs = System.nanoTime();
        for (long i = 0; i < times; i++) {
            caller.sleepUntil(dueNs);
            dueNs = Math.max(dueNs + intervalNs, System.nanoTime());
            sample.stamp(Sample.Encoding.CDR_LE, 0, i + 1, 0);
            if (!publisher.publish(sample)) {
                // The registry was updated, or another publisher closed the node.
                publisher = services.registry().advertise(id, spec);
                if (!publisher.publish(sample)) {
                    throw new RefusedException(id.name() + " refused " + body.length
                            + " bytes: a wrong size, or the buffer budget is spent");
                }
            }
        }
        List<RouteInfo> routes = awaitDelivery(id, before, times);
        caller.sleepUntil(System.nanoTime() + (network ? DISCOVERY_NS / 2 : 0));
        report(id, routes, before, times);
    }

    private List<RouteInfo> awaitDelivery(TopicId id, Map<String, Long> before, long times) {
        long startNs = System.nanoTime();
        while (true) {
            List<RouteInfo> routes = routesOf(id);
            if (routes.stream().allMatch(route -> taken(route, before) >= times)
                    || System.nanoTime() - startNs > DELIVERY_NS) {
                return routes;
            }
            caller.sleepUntil(System.nanoTime() + POLL_NS);
        }
    }

    private void report(TopicId id, List<RouteInfo> routes, Map<String, Long> before, long times) {
        if (routes.isEmpty()) {
            throw new RefusedException("no route took " + id.name()
                    + ": it needs a reader of this type, and a rule such as {from: local, to: LINK, topic: " + id.name()
                    + "}");
        }
        for (RouteInfo route : routes) {
            System.out.println(Words.printable(
                    taken(route, before) + " of " + times + " forwarded to " + route.to() + " as " + route.as()
                            + (route.drops().isEmpty() ? "" : "; dropped " + Formats.pairs(route.drops()))));
        }
        if (routes.stream().allMatch(route -> taken(route, before) == 0)) {
            throw new RefusedException("no route forwarded " + id.name() + "; see 'sky:doctor'");
        }
    }

    private static long taken(RouteInfo route, Map<String, Long> before) {
        return route.forwarded() - before.getOrDefault(route.to() + " " + route.as(), 0L);
    }

    private static Map<String, Long> forwarded(List<RouteInfo> routes) {
        return routes.stream()
                .collect(Collectors.toMap(route -> route.to() + " " + route.as(), RouteInfo::forwarded, Math::min));
    }

    private List<RouteInfo> routesOf(TopicId id) {
        return services.router().routes().stream()
                .filter(route -> route.from().equals(TopicId.LOCAL)
                        && route.topic().equals(id.name())
                        && !Services.isService(route.type()))
                .toList();
    }

    /** A device has declared its reader already; a network's readers must first discover ours. */
    private boolean reachesNetwork(RouteInfo route) {
        return !route.endsAtDevice() && !route.to().equals(TopicId.LOCAL);
    }

    private static String onlyOne(Set<String> types, String topic) {
        if (types.size() != 1) {
            throw new RefusedException(Words.printable(
                            types.isEmpty()
                                    ? "the type of " + topic + " is not known"
                                    : topic + " has the types " + types)
                    + "; give one, as in --type std_msgs/msg/String");
        }
        return types.iterator().next();
    }
}
