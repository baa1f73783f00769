package org.skybridge.itest.differential;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.skybridge.itest.FarHost;
import org.skybridge.itest.Gateway;
import org.skybridge.itest.Launched;
import org.skybridge.itest.Rig;
import org.skybridge.itest.differential.Command.Expectation;
import org.skybridge.itest.differential.Command.Topic;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsPeer.Policy;
import org.skybridge.testkit.DdsVendor;

/** One gateway in a new process, with a device and ROS 2 nodes around it. Its methods are the steps of a script. */
final class Run implements AutoCloseable {
    /** Where the nodes run. */
    enum Host {
        NEAR,
        FAR
    }

    interface Step {
        void run() throws Exception;
    }

    /** A node's writer on one of the device's topics. */
    record Writer(Topic topic, DdsPeer.Endpoint endpoint, int bytes) {}

    private static final int PORT = 8888;
    private static final long PROBE_PERIOD_NS = 50_000_000;

    final Losses losses;

    private final Rig rig = new Rig();
    private final Path folder;
    private final Optional<Path> agent;
    private final Optional<Path> xdev;
    private final FarHost farHost;
    private final Line line;
    private final HostDelays hostDelays = new HostDelays(rig.threads);
    private final Spans outages = new Spans();
    private final List<Command> commands = new CopyOnWriteArrayList<>();
    private final List<Writer> writers = new ArrayList<>();
    private final AtomicInteger arrivals = new AtomicInteger();

    /** Probes are samples that the oracle does not see. Their numbers count down from -1. */
    private final Map<Topic, Integer> latestProbes = new ConcurrentHashMap<>();

    private int probes;
    private Host host;
    private Gateway gateway;
    private Launched process;
    private Device device;

    /** With no {@code agent} it runs the distribution, and with no {@code xdev} the model of a device. */
    Run(Path folder, Optional<Path> agent, Optional<Path> xdev, long seed) throws IOException {
        this.folder = folder;
        this.agent = agent;
        this.xdev = xdev;
        farHost = rig.own(new FarHost(folder));
        shell("ip route add 224.0.0.0/4 dev near && mount -t tmpfs none /dev/shm");
        rig.own(() -> shell("umount /dev/shm"));
        losses = new Losses(seed, number -> {
            if (number >= 0) {
                commands.get(number).lostByLine = true;
            }
        });
        line = new Line(rig, losses);
    }

    void serveUdp(Host nodes) throws IOException {
        line.leadToUdp(PORT);
        serve(nodes, "udp4", "-p", "" + PORT);
    }

    void serveSerial(int baud) throws IOException {
        plugIn();
        serve(Host.NEAR, "serial", "--dev", serialPort().toString(), "-b", "" + baud);
    }

    private void serve(Host nodes, String... arguments) throws IOException {
        host = nodes;
        List<String> words = new ArrayList<>(List.of(arguments));
        if (agent.isPresent()) {
            words.add(0, agent.get().toString());
            process = rig.own(new Launched(folder, Map.of(), words));
        } else {
            words.addAll(nodes == Host.FAR ? List.of("--ros-range", "subnet") : List.of());
            gateway = Gateway.start(folder, Map.of(), words.toArray(String[]::new));
            process = rig.own(gateway.launched());
        }
        hostDelays.watch(process.process().toHandle());
        device = xdev.isPresent()
                ? Device.real(rig, xdev.get(), line.port(), hostDelays, this::onSample)
                : Device.model(rig, line.port(), this::onSample);
    }

    /** Starts a node that writes no commands, as load. Twenty at full priority can starve any gateway on two cores. */
    DdsPeer bystander(DdsVendor vendor) {
        hostDelays.expectLoad();
        return start(vendor, "nice", "-n", "5");
    }

    DdsPeer node(DdsVendor vendor) {
        DdsPeer node = start(vendor);
        hostDelays.watch(node.process());
        return node;
    }

    private DdsPeer start(DdsVendor vendor, String... wrapper) {
        List<String> words = new ArrayList<>(host == Host.FAR ? farHost.wrapper() : List.of());
        words.addAll(List.of(wrapper));
        DdsPeer node = DdsPeer.startWithDefaults(words, vendor);
        rig.own(node::kill);
        return node;
    }

    Topic subscribe(Topic topic) {
        device.subscribe(topic);
        return topic;
    }

    /** Declares a writer that takes part in {@link #stream} and {@link #settle}. */
    Writer advertise(DdsPeer node, Topic topic, Policy policy, int bytes) {
        Writer writer = new Writer(topic, node.writer(topic.name(), Command.TYPE, policy), bytes);
        writers.add(writer);
        return writer;
    }

    void write(Writer writer, Expectation expectation) {
        Command command = record(writer.topic(), expectation);
        writer.endpoint()
                .write(
                        Command.body(command.number, writer.bytes()),
                        doneNs -> hostDelays.onWritten(command.writtenNs, doneNs));
    }

    /** Has a new writer of the node write one command as soon as it has matched, as {@code ros2 topic pub --once} does. */
    void writeOnce(DdsPeer node, Topic topic, Policy policy) {
        Command command = record(topic, Expectation.FRESH);
        DdsPeer.Endpoint writer = node.writer(topic.name(), Command.TYPE, policy);
        command.writtenNs = writer.writeOnMatch(Command.body(command.number, 56));
    }

    /** Writes on every writer at the rate. A late round is not made up for, so a busy host causes no burst. */
    void stream(int ms, int perSecond) {
        for (int round = 0; round < ms * perSecond / 1000; round++) {
            writers.forEach(writer -> write(writer, Expectation.FRESH));
            LockSupport.parkNanos(1_000_000_000L / perSecond);
        }
    }

    /** Sends nothing until every command has arrived or gone stale, so that a lost last one gets no help from a later one. */
    void drain() {
        rig.threads.await("the commands under way", () -> {
            long lastNs = commands.stream()
                    .mapToLong(command -> command.writtenNs + (command.arrived() ? command.ageNs() : 0))
                    .max()
                    .orElse(0);
            long staleNs = System.nanoTime() - Oracle.MAX_AGE_NS - Oracle.MARGIN_NS;
            return lastNs < staleNs
                    || commands.stream()
                            .allMatch(command -> command.arrived()
                                    || command.lostByLine
                                    || (command.writtenNs < staleNs && !isQueued(command)));
        });
    }

    /** Whether a command may still wait behind others of its topic. */
    private boolean isQueued(Command command) {
        return commands.stream()
                .skip(command.number)
                .noneMatch(later -> later.topic.equals(command.topic) && later.arrived());
    }

    /** Drains, and then waits until a probe has crossed from every writer. No earlier command is under way after that. */
    void settle() {
        drain();
        int first = probes - 1;
        long[] dueNs = {0};
        List<Writer> waiting = new ArrayList<>(writers);
        try {
            rig.threads.await("a probe", () -> {
                waiting.removeIf(writer -> latestProbes.getOrDefault(writer.topic(), 0) <= first);
                if (System.nanoTime() >= dueNs[0]) {
                    dueNs[0] = System.nanoTime() + PROBE_PERIOD_NS;
                    waiting.forEach(writer -> writer.endpoint().write(Command.body(--probes, writer.bytes())));
                }
                return waiting.isEmpty();
            });
        } catch (AssertionError e) {
            throw new AssertionError(
                    "nothing flows on "
                            + waiting.stream().map(each -> each.topic().name()).toList(),
                    e);
        }
    }

    /** Runs a step during which the way to the device is closed. */
    void outage(Step step) throws Exception {
        long fromNs = System.nanoTime();
        step.run();
        outages.add(fromNs, System.nanoTime());
    }

    /** Stops the gateway's process for a step. It settles first: no gateway can take back a write that it has begun. */
    void stall(Step step) throws Exception {
        settle();
        process.signal("STOP");
        outage(() -> {
            step.run();
            process.signal("CONT");
        });
    }

    void plugIn() throws IOException {
        line.plugIn(serialPort());
    }

    void unplug() throws IOException {
        line.unplug(serialPort());
    }

    /** Keeps one processor busy until the run ends, or for two minutes. */
    void hog() {
        hostDelays.expectLoad();
        Launched hog =
                rig.own(new Launched(folder, Map.of(), List.of("timeout", "120", "sh", "-c", "while :; do :; done")));
        rig.own(() -> {
            hog.process().destroy();
            hog.await();
        });
    }

    /** Adds an interface that leads nowhere, as a container bridge or a VPN does for the far host. */
    void addInterface(int number) {
        shell(
                "ip link add x%1$d type veth peer name y%1$d && ip address add 198.18.%1$d.1/24 dev x%1$d && ip link set x%1$d up && ip link set y%1$d up"
                        .formatted(number));
        rig.own(() -> shell("ip link delete x" + number));
    }

    List<Command> commands() {
        return commands;
    }

    Spans outages() {
        return outages;
    }

    Spans hostDelays() {
        return hostDelays.upToNow(rig.threads);
    }

    /** What the distribution has to say about itself. */
    String diagnosis() {
        return gateway == null
                ? ""
                : gateway.startShell("sky:links").await().out()
                        + String.join(
                                "\n",
                                gateway.log()
                                        .lines()
                                        .filter(each -> !each.contains(" INFO "))
                                        .limit(6)
                                        .toList());
    }

    private Command record(Topic topic, Expectation expectation) {
        Command command = new Command(commands.size(), topic, expectation, System.nanoTime());
        commands.add(command);
        return command;
    }

    private void onSample(Topic topic, int number, long atNs) {
        if (number < 0) {
            latestProbes.merge(topic, number, Math::min);
        } else {
            commands.get(number).arrivals.add(new Command.Arrival(atNs, arrivals.incrementAndGet(), topic));
        }
    }

    private Path serialPort() {
        return folder.resolve("tty");
    }

    private void shell(String command) {
        Launched.must(folder, command);
    }

    @Override
    public void close() throws Exception {
        rig.close();
    }
}
