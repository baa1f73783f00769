package org.skybridge.sim;

import static org.skybridge.sim.machine.World.MS;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.skybridge.sim.machine.Machine;
import org.skybridge.sim.machine.Tap;
import org.skybridge.sim.machine.World;

/**
 * Follows each sample from its publisher, through the gateway's sockets, to its reader. It knows a sample on any wire
 * by a mark that no framing changes.
 *
 * <pre>
 * 00 00 00 00 | "SIM:" | id: 6 digits | bytes that follow from the id
 * </pre>
 */
final class Ledger implements Tap {
    static final int LEAST_BYTES = 14;

    private static final byte[] MARK = "SIM:".getBytes(StandardCharsets.US_ASCII);
    private static final int MARK_AT = 4;
    private static final int DIGITS = 6;
    private static final int SAMPLES_PER_FRAME = 32;

    /** Reasons that count no sample which the gateway has read, and so must not cover for one. */
    private static final Set<String> NOT_SAMPLES =
            Set.of("noise_bytes", "bad_crc", "cut_frame", "wrong_address", "lost_on_wire", "lost_frame");

    /** The reasons for which reliable data may be lost. */
    private static final Set<String> PAST_BOUNDS =
            Set.of("too_old", "queue_full", "expired", "expired_in_stream", "line_stopped");

    final List<Flow> flows = new ArrayList<>();
    final List<Violation> violations = new ArrayList<>();

    /** Of all that the gateway has written, and when. */
    long digest;

    final Ages ages;

    /** From this time on nothing is wrong with any line or with the host, so no count excuses a loss. */
    long calmNs = Long.MAX_VALUE;

    /** By how much the time that a line takes can vary, which the gateway cannot see. */
    long jitterNs;

    Machine machine;

    private final World world;
    private final List<Flow.Entry> entries = new ArrayList<>();

    Ledger(World world) {
        this.world = world;
        ages = new Ages(world);
    }

    void report(Violation.Kind kind, String what) {
        violations.add(new Violation(kind, what + " (at " + world.nowNs() / MS + " ms)"));
    }

    int published() {
        return entries.size();
    }

    void publish(Flow flow) {
        publish(flow, flow.source, (int) world.between(LEAST_BYTES, world.chance(0.2) ? flow.maxBytes : 60));
    }

    /** Returns null if the writer cannot publish now. */
    Flow.Entry publish(Flow flow, Party writer, int length) {
        Flow.Entry entry = new Flow.Entry(flow, writer, entries.size(), length, world.nowNs());
        if (!writer.publish(flow, body(entry))) {
            return null;
        }
        entries.add(entry);
        flow.add(entry);
        return entry;
    }

    /** A peer has handed a sample to its reader of a topic. */
    void onDelivered(Party receiver, String topic, byte[] body) {
        Flow.Entry entry = entryAt(body, MARK_AT);
        if (entry == null || !Arrays.equals(body, body(entry))) {
            report(Violation.Kind.DAMAGED, receiver + " got " + HexFormat.of().formatHex(body) + " on " + topic);
        } else if (!entry.flow.topic.equals(topic) || !receiver.mayGet(entry.flow)) {
            report(Violation.Kind.MISADDRESSED, entry + " reached " + receiver + " on " + topic);
        } else if (entry.id <= entry.flow.lastDeliveredIds.getOrDefault(entry.life, -1)) {
            report(Violation.Kind.REPEATED_OR_REORDERED, entry + " came again, or after a later one");
        } else if (entry.arrivedNs >= 0 && entry.arrivedNs + jitterNs < receiver.subscribedNs) {
            report(Violation.Kind.STALE, entry + " is from before " + receiver + " subscribed");
        } else if (receiver instanceof Firmware && ages.ofDeliveryNs(entry) > ages.oldestNs) {
            report(
                    Violation.Kind.STALE,
                    entry + " reached " + receiver + " " + ages.ofDeliveryNs(entry) / MS + " ms old");
        } else {
            entry.flow.onDelivered(entry, world.nowNs());
        }
    }

    /** The party's session has ended, or what it had under way has. */
    void interrupt(Party party) {
        party.life++;
        flowsOf(party).forEach(flow -> flow.interrupt(world.nowNs()));
    }

    /** The party's line may have lost frames. */
    void interruptUnrepaired(Party party) {
        flowsOf(party)
                .filter(flow -> !flow.reliable || !party.repairs())
                .forEach(flow -> flow.interrupt(world.nowNs()));
    }

    @Override
    public void arrived(byte[] bytes) {
        forEachIn(bytes, entry -> entry.arrivedNs = entry.arrivedNs < 0 ? world.nowNs() : entry.arrivedNs);
    }

    @Override
    public void read(byte[] bytes) {
        forEachIn(bytes, entry -> entry.readNs = entry.readNs < 0 ? world.nowNs() : entry.readNs);
    }

    @Override
    public void written(byte[] bytes) {
        digest = 31 * (31 * digest + world.nowNs()) + Arrays.hashCode(bytes);
        forEachIn(bytes, this::onWritten);
        // A process that is stopped between its last look at the clock and its write cannot know.
        if (machine.frozenNs() >= 0) {
            ages.onReleased(machine.frozenNs());
        }
    }

    @Override
    public void released(long sinceNs) {
        ages.onReleased(sinceNs);
    }

    private void onWritten(Flow.Entry entry) {
        Flow flow = entry.flow;
        entry.written = true;
        // What a vehicle publishes also goes to the session that it left behind at a reboot.
        if (flow.unroutedNs >= 0 && !flow.source.link.equals("fc") && entry.readNs > flow.unroutedNs) {
            report(Violation.Kind.MISADDRESSED, entry + " crossed with no route");
        }
    }

    /** With {@code bounded}, samples may have passed their route's depth or age. */
    void audit(Map<String, Map<String, Long>> dropsByLink, boolean bounded) {
        for (Flow flow : flows) {
            List<Flow.Entry> missing = flow.missing();
            missing.stream()
                    .filter(entry -> entry.publishedNs >= calmNs)
                    .findFirst()
                    .ifPresent(entry -> report(Violation.Kind.LOST, entry + " never arrived, though all was well"));
            List<Flow.Entry> missingThere = flows.stream()
                    .filter(other -> other.sink.link.equals(flow.sink.link))
                    .flatMap(other -> other.missing().stream())
                    .toList();
            long allowed = bounded ? sum(dropsByLink, Stream.of(flow.sink.link), PAST_BOUNDS::contains) : 0;
            // A sample that overtook the one before it may have come just before a new subscription.
            allowed +=
                    flow.sink.shaken ? sum(dropsByLink, Stream.of(flow.sink.link), "before_subscription"::equals) : 0;
            if (!missing.isEmpty() && missingThere.size() > allowed) {
                report(Violation.Kind.LOST, missing.get(0) + " and " + (missing.size() - 1) + " more never arrived");
            }
            auditCounts(
                    vanished(flow).toList(), dropsByLink, Stream.of(flow.source.link, flow.sink.link, Intruder.LINK));
        }
        auditCounts(flows.stream().flatMap(Ledger::vanished).toList(), dropsByLink, dropsByLink.keySet().stream());
    }

    /** Read and never written. A network with no reader is owed nothing, and drops nothing. */
    private static Stream<Flow.Entry> vanished(Flow flow) {
        return flow.entries.stream()
                .filter(entry ->
                        entry.readNs >= 0 && !entry.written && (entry.owed || flow.sink instanceof XrceDevice));
    }

    private void auditCounts(
            List<Flow.Entry> vanished, Map<String, Map<String, Long>> dropsByLink, Stream<String> links) {
        long counted = sum(dropsByLink, links, reason -> !NOT_SAMPLES.contains(reason));
        if (vanished.size() > counted) {
            report(
                    Violation.Kind.UNCOUNTED,
                    vanished.size() + " samples were read and never written, and " + counted + " were counted; "
                            + vanished.get(0) + " is the first");
        }
    }

    private static long sum(
            Map<String, Map<String, Long>> dropsByLink, Stream<String> links, Predicate<String> reasons) {
        return links.flatMap(link -> dropsByLink.get(link).entrySet().stream())
                .filter(drops -> reasons.test(drops.getKey()))
                .mapToLong(Ledger::mostSamples)
                .sum();
    }

    /** A link counts bytes and frames, and knows nothing of the samples in them. */
    private static long mostSamples(Map.Entry<String, Long> drops) {
        return switch (drops.getKey()) {
            case "unsent_bytes" -> drops.getValue() / LEAST_BYTES;
            case "no_wire" -> drops.getValue() * SAMPLES_PER_FRAME;
            default -> drops.getValue();
        };
    }

    private Stream<Flow> flowsOf(Party party) {
        return flows.stream().filter(flow -> flow.source == party || flow.sink == party);
    }

    private static byte[] body(Flow.Entry entry) {
        byte[] body = new byte[entry.length];
        System.arraycopy(MARK, 0, body, MARK_AT, MARK.length);
        for (int at = LEAST_BYTES - 1, rest = entry.id; at >= LEAST_BYTES - DIGITS; at--, rest /= 10) {
            body[at] = (byte) ('0' + rest % 10);
        }
        for (int at = LEAST_BYTES; at < body.length; at++) {
            body[at] = (byte) (entry.id + 31 * at);
        }
        return body;
    }

    private void forEachIn(byte[] bytes, Consumer<Flow.Entry> action) {
        for (int at = 0; at < bytes.length; at++) {
            Flow.Entry entry = bytes[at] == MARK[0] ? entryAt(bytes, at) : null;
            if (entry != null) {
                action.accept(entry);
            }
        }
    }

    private Flow.Entry entryAt(byte[] bytes, int at) {
        int digitsAt = at + MARK.length;
        if (digitsAt + DIGITS > bytes.length || !Arrays.equals(bytes, at, digitsAt, MARK, 0, MARK.length)) {
            return null;
        }
        int id = 0;
        for (int i = digitsAt; i < digitsAt + DIGITS; i++) {
            id = 10 * id + bytes[i] - '0';
        }
        return id >= 0 && id < entries.size() ? entries.get(id) : null;
    }
}
