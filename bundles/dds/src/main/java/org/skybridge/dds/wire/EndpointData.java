package org.skybridge.dds.wire;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.call.Service;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.RosNames;
import org.skybridge.api.topic.Timing;
import org.skybridge.api.topic.Topic;

/**
 * What is announced of a writer or a reader, with the names as DDS spells them.
 *
 * @param durability 0 for volatile, 1 for transient-local, and higher for the kinds that outlive a writer
 * @param timing what one of our writers offers, or a remote reader asks for
 * @param obstacle a policy with which it matches no endpoint of this gateway; or empty
 * @param mark of a gateway's writer, or of its server's reader; else {@link Mark#NONE}
 * @param pair the user data that the two halves of a server or a client share; or empty
 */
public record EndpointData(
        Guid guid,
        boolean writer,
        String topic,
        String type,
        String hash,
        boolean reliable,
        int durability,
        int depth,
        Timing timing,
        String obstacle,
        Mark mark,
        String pair,
        List<InetSocketAddress> locators) {
    public static final String GRAPH_TOPIC = "ros_discovery_info";

    private static final int BEST_EFFORT = 1;
    private static final int RELIABLE = 2;
    private static final int KEEP_LAST = 0;
    private static final int XCDR1 = 0;
    private static final int AUTOMATIC = 0;
    private static final int MANUAL_BY_TOPIC = 2;

    /** Writers always offer reliability: each reader is then served as it asks. */
    public static EndpointData of(Guid guid, Topic topic, Mark mark) {
        boolean writer = (guid.entity() & 0xff) == Rtps.KEYLESS_WRITER;
        Qos qos = topic.qos();
        return new EndpointData(
                guid,
                writer,
                RosNames.topicToDds(topic.name()),
                RosNames.typeToDds(topic.type()),
                UserData.checkedHash(topic.hash()),
                writer || qos.reliable(),
                qos.durable() ? 1 : 0,
                qos.depth(),
                writer ? qos.timing() : Timing.NONE,
                "",
                mark,
                "",
                List.of());
    }

    /** One end of endpoint discovery. */
    public static EndpointData builtin(Guid guid, boolean writer) {
        return new EndpointData(guid, writer, "", "", "", true, 1, 1, Timing.NONE, "", Mark.NONE, "", List.of());
    }

    /** Null if it is malformed. */
    public static @Nullable EndpointData read(CacheChange change, boolean writer) {
        Guid guid = change.key;
        String topic = "";
        String type = "";
        String hash = "";
        String obstacle = "";
        Mark mark = Mark.NONE;
        String pair = "";
        boolean reliable = writer;
        int durability = 0;
        long deadlineNs = 0;
        long leaseNs = 0;
        boolean manual = false;
        int depth = Qos.DEFAULT.depth();
        List<InetSocketAddress> locators = new ArrayList<>();
        ParameterReader list = ParameterReader.of(change);
        while (list.next()) {
            switch (list.id()) {
                case ParameterReader.ENDPOINT_GUID -> guid = list.guid();
                case ParameterReader.TOPIC -> topic = list.text();
                case ParameterReader.TYPE -> type = list.text();
                case ParameterReader.USER_DATA -> {
                    String userData = list.text();
                    hash = UserData.typeHash(userData);
                    mark = UserData.mark(userData);
                    pair = UserData.pair(userData);
                }
                case ParameterReader.RELIABILITY -> reliable = list.i32() >= RELIABLE;
                case ParameterReader.DURABILITY -> durability = list.i32();
                case ParameterReader.HISTORY -> depth = list.i32() == KEEP_LAST ? list.i32() : Qos.MAX_DEPTH;
                case ParameterReader.DEADLINE -> deadlineNs = limitNs(list);
                case ParameterReader.LIVELINESS -> {
                    manual = list.i32() != AUTOMATIC;
                    leaseNs = limitNs(list);
                }
                case ParameterReader.ENDPOINT_UNICAST -> list.addLocator(locators);
                default -> obstacle = obstacle.isEmpty() ? obstacle(list, writer) : obstacle;
            }
        }
        if (list.malformed() || guid == null || !isName(topic) || !isName(type)) {
            return null;
        }
        Timing timing = writer ? Timing.NONE : new Timing(deadlineNs, leaseNs, manual);
        return new EndpointData(
                guid, writer, topic, type, hash, reliable, durability, depth, timing, obstacle, mark, pair, locators);
    }

    /** A duration as {@link Timing} has it. */
    private static long limitNs(ParameterReader list) {
        long nanos = list.durationNs();
        return nanos == Rtps.INFINITE ? 0 : Math.max(1, nanos);
    }

    /** Whether it fits {@link Topic#MAX_NAME} in ROS 2's spelling, which is the shorter one. */
    public static boolean isName(String name) {
        int length = Math.min(
                RosNames.topicFromDds(name).length(), RosNames.typeFromDds(name).length());
        return !name.isEmpty() && length <= Topic.MAX_NAME && name.indexOf(0) < 0;
    }

    /** Our endpoints leave these policies at their defaults, so a writer may offer more but a reader not ask more. */
    private static String obstacle(ParameterReader list, boolean writer) {
        return switch (list.id()) {
            case ParameterReader.DESTINATION_ORDER -> when(!writer && list.i32() != 0, "asks for order by source time");
            case ParameterReader.PRESENTATION ->
                when(!writer && (list.i32() != 0 || list.u16() != 0), "asks for coherent or ordered access");
            case ParameterReader.LATENCY_BUDGET -> when(writer && list.durationNs() != 0, "has a latency budget");
            case ParameterReader.OWNERSHIP -> when(list.i32() != 0, "uses exclusive ownership");
            case ParameterReader.PARTITION -> when(!hasDefault(list.texts(1)), "is not in the default partition");
            case ParameterReader.REPRESENTATION -> when(!usesXcdr1(list, writer), "does not use plain CDR (XCDR1)");
            default -> when(list.mustBeUnderstood(), "needs the unknown policy 0x" + Integer.toHexString(list.id()));
        };
    }

    private static String when(boolean condition, String obstacle) {
        return condition ? obstacle : "";
    }

    private static boolean hasDefault(List<String> partitions) {
        return partitions.isEmpty() || partitions.contains("") || partitions.contains("*");
    }

    /** A writer uses the first representation that it lists, and a reader takes any. */
    private static boolean usesXcdr1(ParameterReader list, boolean writer) {
        int count = list.i32();
        for (int i = 0; i < (writer ? Math.min(count, 1) : count); i++) {
            if (list.u16() == XCDR1) {
                return true;
            }
        }
        return count == 0;
    }

    public ParameterWriter write() {
        ParameterWriter list = new ParameterWriter()
                .versionAndVendor(Rtps.VENDOR_UNREGISTERED)
                .guid(ParameterReader.ENDPOINT_GUID, guid)
                .guid(ParameterReader.PARTICIPANT_GUID, guid.with(Rtps.PARTICIPANT))
                .string(ParameterReader.TOPIC, topic)
                .string(ParameterReader.TYPE, type)
                .numbers(ParameterReader.RELIABILITY, reliable ? RELIABLE : BEST_EFFORT, 0, 0)
                .numbers(ParameterReader.DURABILITY, durability)
                .numbers(ParameterReader.HISTORY, KEEP_LAST, depth);
        if (!timing.equals(Timing.NONE)) {
            list.duration(ParameterReader.DEADLINE, timing.deadlineNs())
                    .duration(
                            ParameterReader.LIVELINESS,
                            timing.leaseNs(),
                            timing.manual() ? MANUAL_BY_TOPIC : AUTOMATIC);
        }
        String userData = pair + (hash.isEmpty() ? "" : UserData.ofTypeHash(hash)) + UserData.ofMark(mark);
        return list.bytes(ParameterReader.USER_DATA, userData.isEmpty() ? UserData.NO_TYPE_HASH : userData);
    }

    /** Whether a new announcement changes nothing but locators, so that its matches go on. */
    public boolean matchesLike(EndpointData fresh) {
        return fresh.equals(new EndpointData(
                guid,
                writer,
                topic,
                type,
                hash,
                reliable,
                durability,
                depth,
                timing,
                obstacle,
                mark,
                pair,
                fresh.locators));
    }

    /** What its samples are stamped with. */
    public long origin() {
        return mark.gateway() == 0 ? guid.origin() : mark.origin(guid.entity() >> 8);
    }

    public boolean durable() {
        return durability > 0;
    }

    public EndpointData pairedBy(String newPair) {
        return new EndpointData(
                guid,
                writer,
                topic,
                type,
                hash,
                reliable,
                durability,
                depth,
                timing,
                obstacle,
                mark,
                newPair,
                locators);
    }

    /** The ROS service whose requests it reads, if it does. */
    public @Nullable Service toService(int domain) {
        Service service = writer ? null : Service.fromDds(domain, topic, type);
        return service == null
                ? null
                : new Service(domain, service.name(), service.type(), new Service.Hashes("", hash, ""));
    }

    public boolean keyless() {
        return (guid.entity() & 0x3f) == (writer ? Rtps.KEYLESS_WRITER : Rtps.KEYLESS_READER);
    }

    /** False for the two halves of a service, and for ROS 2's graph. */
    public boolean isTopic() {
        return !topic.startsWith("rq/") && !topic.startsWith("rr/") && !topic.equals(GRAPH_TOPIC);
    }

    public Topic toTopic(int domain) {
        Qos qos = new Qos(reliable, durable(), depth);
        return new Topic(domain, RosNames.topicFromDds(topic), RosNames.typeFromDds(type), hash, qos);
    }
}
