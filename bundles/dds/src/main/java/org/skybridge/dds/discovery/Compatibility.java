package org.skybridge.dds.discovery;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.topic.RosNames;
import org.skybridge.api.topic.Timing;
import org.skybridge.dds.context.Findings;
import org.skybridge.dds.remote.RemoteEndpoint;
import org.skybridge.dds.wire.EndpointData;
import org.skybridge.internal.text.Words;

/** Decides whether two endpoints match, and explains it when they do not: on the wire, a mismatch is silent. */
final class Compatibility {
    private Compatibility() {}

    static boolean match(EndpointData local, EndpointData remote) {
        return face(local, remote)
                && local.type().equals(remote.type())
                && remote.keyless()
                && qosObstacle(local, remote).isEmpty()
                && unmetTiming(local, remote).isEmpty();
    }

    /** The first thing that is wrong between a remote endpoint and ours, among all versions of its topic. */
    static Findings.@Nullable Problem find(
            RemoteEndpoint remote, List<EndpointData> locals, Collection<RemoteEndpoint> remotes) {
        EndpointData theirs = remote.data;
        EndpointData otherVersion = null;
        boolean faced = false;
        for (EndpointData local : locals) {
            if (face(local, theirs)) {
                faced = true;
                Findings.Problem problem = between(local, remote);
                if (problem != null) {
                    return problem;
                }
            } else if (local.writer() != theirs.writer()) {
                otherVersion = local;
            }
        }
        // A translation node may serve the other version.
        if (faced || otherVersion == null || remotes.stream().anyMatch(other -> face(other.data, theirs))) {
            return null;
        }
        return problem(
                "version_mismatch",
                remote,
                "finds nothing, because the topic here is " + topic(otherVersion),
                "build the node with the px4_msgs of the firmware's release and use that name, or have the gateway"
                        + " convert it: name both releases, with --types and --device-types");
    }

    /** For a remote endpoint whose hash none of our endpoints of its topic accepts. */
    static Findings.Problem otherLayout(RemoteEndpoint remote) {
        return problem(
                "type_mismatch",
                remote,
                "has another definition of " + type(remote.data) + " (" + Words.printable(remote.data.hash())
                        + ") than any that is known here, so no sample passes",
                "add the definitions that it was built with to 'types'");
    }

    static boolean face(EndpointData one, EndpointData other) {
        return one.writer() != other.writer() && one.topic().equals(other.topic());
    }

    private static Findings.@Nullable Problem between(EndpointData local, RemoteEndpoint remote) {
        EndpointData theirs = remote.data;
        if (!local.type().equals(theirs.type()) || !theirs.keyless()) {
            return problem(
                    "type_mismatch",
                    remote,
                    "has the type " + type(theirs) + (theirs.keyless() ? "" : " with a key") + ", but here it is "
                            + type(local),
                    "use the same message type on both sides");
        }
        String obstacle = qosObstacle(local, theirs);
        if (!obstacle.isEmpty()) {
            return problem(
                    "incompatible_qos",
                    remote,
                    obstacle + ", so no sample passes",
                    "change that policy in the node's QoS profile");
        }
        String unmet = unmetTiming(local, theirs);
        if (!unmet.isEmpty()) {
            return problem(
                    "incompatible_qos",
                    remote,
                    "asks for a deadline or liveliness that the writer here does not promise, so no sample passes",
                    "give the topic's route qos: {" + unmet + "}, or change the node's QoS profile");
        }
        if (!local.hash().isEmpty() && !theirs.hash().isEmpty() && !local.hash().equals(theirs.hash())) {
            return problem(
                    "type_mismatch",
                    remote,
                    "has another definition of " + type(local) + " (" + theirs.hash() + ", but here " + local.hash()
                            + "); samples pass, and may be misread",
                    "build both sides from the same message definitions");
        }
        return null;
    }

    private static String qosObstacle(EndpointData local, EndpointData remote) {
        if (remote.writer() && local.reliable() && !remote.reliable()) {
            return "is best effort, but the reader here is reliable";
        }
        if (remote.writer() && local.durability() > remote.durability()) {
            return "is volatile, but the reader here is transient-local";
        }
        if (!remote.writer() && remote.durability() > local.durability()) {
            return local.durable()
                    ? "asks for more durability than transient-local"
                    : "asks for durability (transient-local), but the writer here is volatile";
        }
        return remote.obstacle();
    }

    /** What a remote reader asks for and our writer does not promise, in the words of a route's {@code qos}. */
    private static String unmetTiming(EndpointData local, EndpointData remote) {
        Timing offered = local.timing();
        Timing asked = remote.timing();
        List<String> unmet = new ArrayList<>(0);
        if (exceeds(offered.deadlineNs(), asked.deadlineNs())) {
            unmet.add("deadline: " + milliseconds(asked.deadlineNs()));
        }
        if (asked.manual() && !offered.manual()) {
            unmet.add("liveliness: manual_by_topic");
        }
        if (exceeds(offered.leaseNs(), asked.leaseNs())) {
            unmet.add("lease: " + milliseconds(asked.leaseNs()));
        }
        return String.join(", ", unmet);
    }

    private static boolean exceeds(long offeredNs, long askedNs) {
        return askedNs != 0 && (offeredNs == 0 || offeredNs > askedNs);
    }

    private static String milliseconds(long nanos) {
        return BigDecimal.valueOf(nanos, 6).stripTrailingZeros().toPlainString() + "ms";
    }

    private static Findings.Problem problem(String code, RemoteEndpoint remote, String what, String advice) {
        String role = remote.data.writer() ? "writer" : "reader";
        return new Findings.Problem(
                code,
                topic(remote.data) + " " + role + " " + remote.data.guid(),
                "the " + role + " of " + topic(remote.data) + " in participant " + remote.participant.describe() + " "
                        + what,
                advice);
    }

    private static String topic(EndpointData endpoint) {
        return Words.printable(RosNames.topicFromDds(endpoint.topic()));
    }

    private static String type(EndpointData endpoint) {
        return Words.printable(RosNames.typeFromDds(endpoint.type()));
    }
}
