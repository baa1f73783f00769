package org.skybridge.shell.commands;

import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.call.Service;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.api.types.MessageType;
import org.skybridge.internal.support.Quantities;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.internal.text.Formats;
import org.skybridge.internal.text.Json;
import org.skybridge.internal.text.Table;
import org.skybridge.internal.text.Words;
import org.skybridge.shell.format.ConstantNames;
import org.skybridge.shell.format.EchoedSample;
import org.skybridge.shell.format.ValueEncoder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Lists services, and calls them from the {@code local} link. */
public final class CallCommands {
    private final Services services;
    private final ShellClient caller;

    /** One server of one service. */
    record ServiceRow(String name, String type, String server, int domain) {}

    CallCommands(Services services, ShellClient caller) {
        this.services = services;
        this.caller = caller;
    }

    @Command(name = "services", description = "List the services of devices and networks")
    public void services(
            @Option(names = "--json", description = ListCommands.AS_JSON) boolean json,
            @Parameters(
                            paramLabel = "PATTERN",
                            arity = "0..*",
                            description = "only the services that match, with * and **")
                    @Nullable
                    List<String> patterns) {
        Predicate<String> wanted = ListCommands.anyOf(patterns);
        List<ServiceRow> rows = servers().filter(row -> wanted.test(row.name())).toList();
        if (!ListCommands.printedAsJson(json, rows)) {
            Table table = new Table("SERVICE", "TYPE", "SERVER");
            rows.forEach(row ->
                    table.add(row.name(), row.type(), row.server() + (row.domain() == 0 ? "" : "@" + row.domain())));
            System.out.print(table);
        }
    }

    @Command(name = "call", description = "Call a service from the link 'local', and print the reply")
    public void call(
            @Option(
                            names = "--type",
                            paramLabel = "TYPE",
                            defaultValue = "",
                            description = "where no server of this name tells it")
                    String type,
            @Option(
                            names = "--domain",
                            paramLabel = "N",
                            defaultValue = "",
                            description = "where servers in several domains have the name")
                    String domain,
            @Option(
                            names = "--timeout",
                            paramLabel = "TIME",
                            defaultValue = "10s",
                            description = "wait this long; default 10s")
                    String timeout,
            @Option(names = "--hex", description = "VALUE is the CDR body, in hex") boolean hex,
            @Option(names = "--json", description = ListCommands.AS_JSON) boolean json,
            @Parameters(index = "0", paramLabel = "SERVICE", description = "its name") String name,
            @Parameters(
                            index = "1",
                            paramLabel = "VALUE",
                            arity = "0..1",
                            defaultValue = "{}",
                            description = "YAML or JSON, such as {arm: true}")
                    String value) {
        long timeoutNs = Quantities.durationNs("--timeout", timeout.matches("[0-9.]+") ? timeout + "s" : timeout);
        Service service = find(name, type, domain);
        byte[] body = hex
                ? ValueEncoder.ofHex(value)
                : ValueEncoder.ofYaml(services.definitionOf(service.requestType()), value);
        Sample request = new Sample().wrap(ByteBuffer.wrap(body), 0, body.length);
        Sample reply = await(services.router().call(service, request), name, timeoutNs);
        MessageType definition = services.type(service.replyType());
        EchoedSample echoed = EchoedSample.of(TopicId.toLocal(name), service.replyType(), definition, reply, 0);
        if (json) {
            System.out.println(
                    Json.of(echoed.value() != null ? echoed.value() : Map.of("hex", String.valueOf(echoed.hex()))));
        } else {
            System.out.print((echoed.why() == null ? "" : Words.printable("# " + echoed.why()) + "\n")
                    + echoed.labelled(definition, new ConstantNames()).body());
        }
    }

    private Sample await(CompletableFuture<Sample> reply, String name, long timeoutNs) {
        Thread waiting = Thread.currentThread();
        var unused = reply.whenComplete((sample, failure) -> LockSupport.unpark(waiting));
        try {
            for (long endNs = System.nanoTime() + timeoutNs; !reply.isDone(); caller.pause(endNs)) {
                if (endNs - System.nanoTime() <= 0) {
                    throw new RefusedException("no reply from " + Words.printable(name) + " within "
                            + Formats.duration(timeoutNs) + "; the server may still act on the request");
                }
            }
            return reply.join();
        } catch (CompletionException e) {
            throw new RefusedException(UserFiles.reason(Objects.requireNonNullElse(e.getCause(), e)), e);
        } finally {
            reply.cancel(false);
        }
    }

    /** It never chooses between two domains, which may be two vehicles. */
    private Service find(String name, String type, String domainText) {
        int domain =
                domainText.isEmpty() ? -1 : (int) Quantities.wholeNumber("--domain", domainText, 0, Topic.MAX_DOMAIN);
        List<ServiceRow> all =
                servers().filter(row -> domain < 0 || row.domain() == domain).toList();
        List<Service> matching = all.stream()
                .filter(row ->
                        row.name().equals(name) && (type.isEmpty() || row.type().equals(type)))
                .map(row -> new Service(row.domain(), name, row.type()))
                .distinct()
                .toList();
        if (matching.size() > 1) {
            throw new RefusedException(Words.printable(name + " is served as "
                    + matching.stream()
                            .map(service -> service.type() + " in domain " + service.domain())
                            .collect(Collectors.joining(" and "))
                    + "; choose with --domain or --type"));
        }
        if (matching.isEmpty() && type.isEmpty()) {
            throw new RefusedException(Words.unknown(
                    "service", name, all.stream().map(ServiceRow::name).collect(Collectors.toSet())));
        }
        // A route may give a service another name on 'local' than its server does.
        return matching.isEmpty()
                ? new Service(domain < 0 ? services.links().plan().domain() : domain, name, type)
                : matching.get(0);
    }

    private Stream<ServiceRow> servers() {
        return services.router().services().stream()
                .map(info -> new ServiceRow(
                        info.service().name(),
                        info.service().type(),
                        info.server(),
                        info.service().domain()))
                .sorted(Comparator.comparing(ServiceRow::name).thenComparing(ServiceRow::server));
    }
}
