package org.skybridge.translate;

import static org.junit.Assert.assertEquals;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.rules.TemporaryFolder;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Service;
import org.skybridge.api.loop.LoopInfo;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.route.CallNetwork;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.Router;
import org.skybridge.internal.core.Rule;
import org.skybridge.internal.yaml.ConfigSource;
import org.skybridge.internal.yaml.FileSnapshot;
import org.skybridge.registry.TopicRegistry;
import org.skybridge.router.RuleRouter;
import org.skybridge.scheduler.BufferBudget;
import org.skybridge.scheduler.SelectorLoop;
import org.skybridge.testkit.FakeHealth;
import org.skybridge.translate.compile.TranslationTable;
import org.skybridge.translate.route.Translator;
import org.skybridge.translate.rule.RuleSet;
import org.skybridge.types.TypeLibrary;

/** The real loop, router and translator on a virtual clock, with a device link {@code fc} and a network {@code ros}. */
final class Bench extends TemporaryFolder {
    static final Qos QOS = new Qos(false, false, 8);

    /** A network whose peers are the test's calls. It keeps each endpoint to its hashes, as DDS and Zenoh do. */
    final class Net implements Network, CallNetwork {
        final Router.Attachment exchange;
        final Map<Topic, List<byte[]>> written = new LinkedHashMap<>();
        final Map<Topic, Inlet> subscriptions = new LinkedHashMap<>();
        final Map<Service, Requests> servers = new LinkedHashMap<>();

        /** What its servers have got. Each answers with the request itself. */
        final List<byte[]> requests = new ArrayList<>();

        Net(String name) {
            exchange = attach(name);
            exchange.serve(this);
        }

        void publish(String name, String hash, byte[] body) {
            Map.copyOf(subscriptions).forEach((topic, inlet) -> {
                if (topic.name().equals(name) && topic.match().accepts(topic.hash(), hash)) {
                    inlet.publish(sample(body));
                }
            });
        }

        /** What a subscriber with this hash has got. */
        List<byte[]> got(String name, String hash) {
            return written.entrySet().stream()
                    .filter(each -> each.getKey().name().equals(name)
                            && each.getKey().match().accepts(each.getKey().hash(), hash))
                    .flatMap(each -> each.getValue().stream())
                    .toList();
        }

        @Override
        public Outlet openOutlet(Topic topic, Mark writer, Runnable onDemand) {
            List<byte[]> samples = written.computeIfAbsent(topic, unused -> new ArrayList<>());
            return new Outlet() {
                @Override
                public boolean offer(Sample sample, long expiresNs) {
                    return !recording || samples.add(sample.toBytes());
                }

                @Override
                public boolean wanted() {
                    return true;
                }

                @Override
                public void withhold() {}

                @Override
                public void restore() {}

                @Override
                public void close() {}
            };
        }

        @Override
        public Handle subscribe(Topic topic, Inlet inlet) {
            subscriptions.put(topic, inlet);
            return () -> subscriptions.remove(topic);
        }

        @Override
        public boolean matchesHashes() {
            return true;
        }

        @Override
        public CallNetwork calls() {
            return this;
        }

        @Override
        public Handle openServer(Service service, Mark mark, Requests calls) {
            servers.put(service, calls);
            return () -> servers.remove(service);
        }

        @Override
        public Client openClient(Service service, Replies replies) {
            return new Client() {
                @Override
                public boolean offer(long call, Sample request, long expiresNs) {
                    requests.add(request.toBytes());
                    replies.reply(call, request);
                    return true;
                }

                @Override
                public void close() {}
            };
        }
    }

    final FakeHealth health = new FakeHealth();
    final TypeLibrary types = new TypeLibrary("");
    boolean recording = true;
    SelectorLoop loop;
    TopicRegistry registry;
    Router.Attachment fc;
    Net ros;

    private final List<LinkSpec> specs = new ArrayList<>();
    private RuleRouter router;
    private Translator translator;
    private long nowNs;

    @Override
    protected void before() throws Throwable {
        super.before();
        BufferBudget buffers = new BufferBudget(16 << 20);
        loop = new SelectorLoop(() -> nowNs, buffers);
        loop.yield(0);
        router = new RuleRouter(loop);
        attach(TopicId.LOCAL);
        registry = new TopicRegistry(buffers, loop::clockNs);
        router.useRegistry(registry);
        router.useTypes(types);
        fc = attach("fc");
        ros = new Net("ros");
    }

    @Override
    protected void after() {
        List<LoopInfo.Work> faulty =
                loop.info().work().stream().filter(work -> work.faults() > 0).toList();
        router.close();
        loop.close();
        super.after();
        assertEquals(List.of(), faulty);
    }

    private Router.Attachment attach(String name) {
        specs.add(new LinkSpec(name, "test", List.of(), null, "", Map.of()));
        return router.attach(specs.get(specs.size() - 1), health);
    }

    /** Writes a definition, such as {@code old/px4_msgs/msg/T.msg}, with semicolons between its lines. */
    void define(String file, String lines) {
        try {
            Path path = getRoot().toPath().resolve(file);
            Files.createDirectories(path.getParent());
            Files.writeString(path, lines.replace(';', '\n'));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Loads folders and rules as a reload does, and joins every link to every other. */
    void load(List<String> nodes, Map<String, List<String>> links, String rules) {
        Function<List<String>, List<Path>> paths =
                names -> names.stream().map(getRoot().toPath()::resolve).toList();
        assertEquals(
                List.of(),
                types.load(
                        paths.apply(nodes),
                        links.keySet().stream()
                                .collect(Collectors.toMap(link -> link, link -> paths.apply(links.get(link))))));
        TranslationTable table =
                new TranslationTable(types.library(), RuleSet.read(new ConfigSource.Text(rules), new FileSnapshot()));
        if (translator == null) {
            translator = new Translator(loop, table, line -> {});
            router.addTransform(translator);
        } else {
            translator.use(table);
            router.reviseTransformed();
        }
        List<Rule> all = specs.stream()
                .flatMap(from -> specs.stream()
                        .map(to -> Rule.of(from.name(), to.name(), TopicPattern.ALL, Rule.Kind.ALLOW, "test")))
                .toList();
        router.apply(new Plan(specs, all, 0));
        pass(5);
    }

    Sample sample(byte[] body) {
        return Samples.of(body).stamp(Sample.Encoding.CDR_LE, 1, 1, loop.nowNs());
    }

    /** Time passes in one turn. */
    void stall(int milliseconds) {
        nowNs += milliseconds * 1_000_000L;
        loop.yield(0);
    }

    void pass(int milliseconds) {
        for (int i = 0; i < milliseconds; i++) {
            nowNs += 1_000_000;
            loop.yield(0);
        }
    }
}
