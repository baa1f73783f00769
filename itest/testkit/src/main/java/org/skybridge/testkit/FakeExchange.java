package org.skybridge.testkit;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Server;
import org.skybridge.api.call.Service;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.health.Health;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.route.Device;
import org.skybridge.api.route.Exchange;
import org.skybridge.api.route.FramePort;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.route.Sink;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;

/** Stands in for the router: it keeps what an engine declares and publishes. */
public final class FakeExchange implements Exchange {
    /** An inlet that keeps its samples, unless told only to count them. */
    public static final class FakeInlet implements Inlet {
        public final Map<DropReason, Long> drops = new EnumMap<>(DropReason.class);
        public boolean feedsDevice;
        public int sampleBytes;

        public final Topic topic;
        public final List<Sample> samples = new ArrayList<>();
        public final List<Sample> history = new ArrayList<>();
        public boolean keeps = true;
        public long count;
        public boolean closed;

        public FakeInlet(Topic topic) {
            this.topic = topic;
        }

        @Override
        public void dropped(DropReason reason, long count) {
            drops.merge(reason, count, Long::sum);
        }

        @Override
        public int sampleBytes(String hash) {
            return hash.isEmpty() || hash.equals(topic.hash()) ? sampleBytes : 0;
        }

        @Override
        public boolean feedsDevice() {
            return feedsDevice;
        }

        @Override
        public void publish(Sample s) {
            count++;
            if (keeps) {
                samples.add(keep(s));
            }
        }

        @Override
        public void close() {
            closed = true;
        }
    }

    /** A reader that a device has open. */
    public record Reader(Topic topic, Sink sink) {}

    /** A device, with all the writers that it ever opened and the readers that are open. */
    public final class FakeDevice implements Device {
        public final String name;
        public final long key;
        public final List<FakeInlet> writers = new ArrayList<>();
        public final List<Reader> readers = new ArrayList<>();
        public final List<FakeReplies> servers = new ArrayList<>();
        public final List<FakeRequests> clients = new ArrayList<>();

        /** The node last given with each topic's or service's name. */
        public final Map<String, String> nodes = new LinkedHashMap<>();

        public final List<Topic> claims = new ArrayList<>();
        public boolean refused;
        public Runnable probe;
        public long heardNs;
        public Device earlier;
        public boolean reachesOtherHosts = true;
        public boolean ignoresOwnOutput;
        public boolean closed;

        FakeDevice(String name, long key) {
            this.name = name;
            this.key = key;
        }

        @Override
        public Inlet openWriter(Topic topic, String node, List<Sample> history) {
            nodes.put(topic.name(), node);
            FakeInlet inlet = new FakeInlet(topic);
            history.forEach(sample -> inlet.history.add(keep(sample)));
            writers.add(inlet);
            return inlet;
        }

        @Override
        public Handle openReader(Topic topic, String node, Sink sink) {
            nodes.put(topic.name(), node);
            Reader reader = new Reader(topic, sink);
            readers.add(reader);
            return () -> readers.remove(reader);
        }

        @Override
        public Handle reopenReader(Topic topic, String node, Sink sink) {
            return openReader(topic, node, sink);
        }

        @Override
        public Replies openServer(Service service, String node, int atOnce, Server server) {
            nodes.put(service.name(), node);
            FakeReplies replies = new FakeReplies(service, atOnce, server);
            servers.add(replies);
            return replies;
        }

        @Override
        public Requests openClient(Service service, String node) {
            nodes.put(service.name(), node);
            FakeRequests requests = new FakeRequests(service);
            clients.add(requests);
            return requests;
        }

        @Override
        public Handle claim(Topic topic) {
            claims.add(topic);
            return () -> claims.remove(topic);
        }

        @Override
        public DropReport dropsOf(String topic) {
            return FakeExchange.this.dropsOf(topic);
        }

        @Override
        public void probeWith(Runnable probe) {
            this.probe = probe;
        }

        @Override
        public void onRefusalChanged(Runnable listener) {}

        @Override
        public void ignoreOwnOutput() {
            ignoresOwnOutput = true;
        }

        @Override
        public boolean isSilent() {
            return false;
        }

        @Override
        public boolean isRefused() {
            return refused;
        }

        @Override
        public boolean reachesOtherHosts() {
            return reachesOtherHosts;
        }

        @Override
        public void heard(long nowNs) {
            heardNs = nowNs;
        }

        @Override
        public void continues(Device earlier) {
            this.earlier = earlier;
        }

        @Override
        public void close() {
            closed = true;
            writers.forEach(FakeInlet::close);
            readers.clear();
            servers.forEach(FakeReplies::close);
            clients.forEach(FakeRequests::close);
        }
    }

    public final List<FakeDevice> devices = new ArrayList<>();
    public final List<Topic> offers = new ArrayList<>();
    public final List<Service> servers = new ArrayList<>();

    /** If set, devices are opened there, so that a real router judges their claims. */
    public Exchange judge;

    public Network network;
    public int domain;
    public long resumes;
    public Commands commands = Commands.DEFAULT;
    public List<TopicPattern> routedNames = List.of(TopicPattern.ALL);
    public final Map<String, String> renamed = new LinkedHashMap<>();

    /** Each reported drop, as "TOPIC reason samples". */
    public final List<String> drops = new ArrayList<>();

    private final DropReport counting;

    public FakeExchange(Health health) {
        counting = DropReport.counting(health);
    }

    static Sample keep(Sample s) {
        return new Sample()
                .copy(s.buffer(), s.offset(), s.length())
                .stamp(s.encoding(), s.origin(), s.sequence(), s.receivedNs());
    }

    @Override
    public Device openDevice(String name, long key, String address) {
        if (judge != null) {
            return judge.openDevice(name, key, address);
        }
        FakeDevice device = new FakeDevice(name, key);
        devices.add(device);
        return device;
    }

    @Override
    public void serve(Network network) {
        this.network = network;
    }

    @Override
    public Handle offer(Topic topic, Mark writer) {
        offers.add(topic);
        return () -> offers.remove(topic);
    }

    @Override
    public Handle offerServer(Service service, Mark mark) {
        servers.add(service);
        return () -> servers.remove(service);
    }

    @Override
    public FramePort openFramePort(String sender, List<String> names, FramePort.Kind kind) {
        throw new UnsupportedOperationException("test frames with the real router");
    }

    @Override
    public Mark mark() {
        return Mark.NONE;
    }

    @Override
    public Handle meet(Mark link) {
        return () -> {};
    }

    @Override
    public void resume() {
        resumes++;
    }

    @Override
    public DropReport dropsOf(String topic) {
        return (reason, samples) -> {
            drops.add(topic + " " + reason.counter() + " " + samples);
            counting.dropped(reason, samples);
        };
    }

    @Override
    public List<TopicPattern> routedNames() {
        return routedNames;
    }

    @Override
    public Commands commands() {
        return commands;
    }

    @Override
    public void renames(String from, String to) {
        renamed.put(from, to);
    }

    @Override
    public int domain() {
        return domain;
    }
}
