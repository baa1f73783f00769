package org.skybridge.dds;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.call.Caller;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Service;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.CallNetwork;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Topic;
import org.skybridge.dds.context.DiscoveryScope;
import org.skybridge.dds.context.Findings;
import org.skybridge.dds.context.RosEnvironment;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.discovery.SavedGuids;
import org.skybridge.dds.participant.Participant;
import org.skybridge.dds.ros.GraphPublisher;
import org.skybridge.dds.ros.RosDomain;
import org.skybridge.dds.wire.Guid;
import org.skybridge.dds.wire.Rtps;

/** A {@code dds} link: one participant for the link's own domain, and one for each other domain in use. */
public final class DdsEngine implements Engine, Network, CallNetwork {
    public static final int MAX_DOMAINS = 128;

    private static final long SWEEP_NS = Rtps.SECOND_NS;
    private static final int SWEEPS_PER_ADDRESS_CHECK = 3;
    private static final int SWEEPS_PER_MEMORY_RELEASE = 10;
    private static final int SWEEPS_PER_FINDINGS_CHECK = 30;
    /** Long enough for the last acknowledgements, and for a topic that is closed only to be opened again. */
    private static final int UNUSED_SWEEPS = 3;
    /** Longer than Cyclone DDS takes to announce itself again. */
    private static final int ALONE_SWEEPS = 10;

    /** A joined domain, and for how many sweeps it has been unused, or used with nobody there. */
    private static final class JoinedDomain {
        final RosDomain ros;
        long ageSweeps;
        int unusedSweeps;
        int aloneSweeps;
        Findings.@Nullable Problem problem;

        JoinedDomain(RosDomain ros) {
            this.ros = ros;
        }
    }

    private final SharedResources shared;
    private final SavedGuids savedGuids;
    private final ParticipantGuids guids;

    private final int ownDomain;
    private final Map<Integer, JoinedDomain> domains = new TreeMap<>();
    private final Task sweeper;
    private long sweeps;
    private boolean closed;

    DdsEngine(LinkContext link, DiscoveryScope reach, ParticipantGuids guids, RosEnvironment environment) {
        this.shared = new SharedResources(link, reach, environment);
        savedGuids = new SavedGuids(link);
        this.guids = guids;

        ownDomain = link.exchange().domain();
        sweeper = link.task("dds sweep", this::sweep);
    }

    DdsEngine start() {
        shared.environment.ignored().forEach(setting -> shared.findings.replace(null, setting));
        shared.inherited.take("last guid", "", row -> guids.continueFrom(row.nextGuid()));
        shared.inherited.takeAll("participant", "", row -> add(row.nextInt(), row.nextGuid(), row.nextInt()));
        join(ownDomain);
        for (int domain : savedGuids.domains()) {
            try {
                join(domain);
            } catch (RefusedException e) {
                // With no port to say goodbye from, the old participant's lease runs out by itself.
            }
        }
        sweeper.at(shared.link.nowNs() + SWEEP_NS);
        shared.link.exchange().serve(this);
        domains.values().forEach(joined -> joined.ros.participant.withdrawUnadopted());
        shared.inherited.clear();
        return this;
    }

    @Override
    public SavedState handOver() {
        List.copyOf(domains.values()).forEach(joined -> joined.ros.participant.finishDiscovery());
        Snapshot snapshot = new Snapshot(null);
        domains.values().forEach(joined -> joined.ros.save(snapshot));
        // All that is gathered leaves now, since the link holds back what is sent later.
        domains.values().forEach(joined -> joined.ros.participant.finishDiscovery());
        shared.unsent.run();
        shared.save(snapshot);
        snapshot.add("last guid", "", guids.last());
        return snapshot.toSavedState();
    }

    @Override
    public boolean matchesHashes() {
        return true;
    }

    @Override
    public Outlet openOutlet(Topic topic, Mark writer, Runnable onDemand) {
        return join(topic.domain()).openOutlet(topic, writer, onDemand);
    }

    @Override
    public Handle subscribe(Topic topic, Inlet inlet) {
        return join(topic.domain()).subscribe(topic, inlet);
    }

    @Override
    public boolean staysOnHost() {
        return shared.scope.range() != DiscoveryScope.Range.SUBNET
                && shared.scope.peers().isEmpty();
    }

    @Override
    public CallNetwork calls() {
        return this;
    }

    @Override
    public Handle openServer(Service service, Mark mark, Requests requests) {
        return join(service.domain()).openServer(service, mark, requests);
    }

    @Override
    public Client openClient(Service service, Replies replies) {
        return join(service.domain()).openClient(service, replies);
    }

    @Override
    public Caller resumeCall(Handle server, Object address) {
        return RosDomain.resumeCall(server, address);
    }

    @Override
    public Handle showNode(int domain, String node) {
        return join(domain).showNode(node);
    }

    @Override
    public void nameNodes(Handle endpoint, Set<String> nodes) {
        if (endpoint instanceof GraphPublisher.Member member) {
            member.nameNodes(nodes);
        }
    }

    @Override
    public List<SessionInfo> sessions() {
        return domains.values().stream()
                .flatMap(joined -> joined.ros.participant.sessions().stream())
                .toList();
    }

    private RosDomain join(int domain) {
        JoinedDomain joined = domains.get(domain);
        if (joined == null) {
            if (closed) {
                throw new RefusedException("link " + shared.link.name() + " is closed");
            }
            if (domain < 0 || domain > Topic.MAX_DOMAIN) {
                throw new RefusedException("DDS domain " + domain + " is not from 0 to " + Topic.MAX_DOMAIN);
            }
            if (domains.size() == MAX_DOMAINS) {
                throw new RefusedException(
                        "cannot join DDS domain " + domain + ": a link joins " + MAX_DOMAINS + " at most");
            }
            joined = add(domain, guids.next(), 0);
        }
        joined.unusedSweeps = 0;
        return joined.ros;
    }

    private JoinedDomain add(int domain, Guid guid, int firstIndex) {
        JoinedDomain joined =
                new JoinedDomain(new RosDomain(shared, new Participant(shared, savedGuids, domain, guid, firstIndex)));
        domains.put(domain, joined);
        return joined;
    }

    private void sweep() {
        long nowNs = shared.link.nowNs();
        sweeper.at(nowNs + SWEEP_NS);
        if (++sweeps % SWEEPS_PER_ADDRESS_CHECK == 0) {
            shared.hosts.refresh();
        }
        if (sweeps % SWEEPS_PER_FINDINGS_CHECK == 0) {
            shared.findings.clearUnseen();
        }
        savedGuids.sweep(nowNs);
        for (JoinedDomain joined : List.copyOf(domains.values())) {
            Participant participant = joined.ros.participant;
            joined.ros.sweep(nowNs);
            if (sweeps % SWEEPS_PER_MEMORY_RELEASE == 0) {
                joined.ros.releaseIdleMemory(nowNs);
            }
            joined.ageSweeps++;
            boolean used = joined.ros.isUsed();
            joined.aloneSweeps = used && participant.isAlone() ? joined.aloneSweeps + 1 : 0;
            joined.unusedSweeps = used || participant.domain == ownDomain ? 0 : joined.unusedSweeps + 1;
            joined.problem = shared.findings.replace(joined.problem, used ? domainProblem(joined) : null);
            if (joined.unusedSweeps >= UNUSED_SWEEPS) {
                domains.remove(participant.domain);
                joined.ros.close();
            }
        }
    }

    private Findings.@Nullable Problem domainProblem(JoinedDomain joined) {
        int domain = joined.ros.participant.domain;
        String subject = "domain " + domain;
        boolean alone = joined.aloneSweeps >= ALONE_SWEEPS;
        if (shared.scope.range() == DiscoveryScope.Range.OFF) {
            return new Findings.Problem(
                    "no_participants",
                    subject,
                    "ROS_AUTOMATIC_DISCOVERY_RANGE is OFF, so no ROS 2 node can be found",
                    "unset it, or set it to LOCALHOST");
        }
        if (joined.ageSweeps >= ALONE_SWEEPS && joined.ros.participant.lacksServer()) {
            return new Findings.Problem(
                    "no_discovery_server",
                    subject,
                    "no discovery server answers at "
                            + shared.scope.servers().stream()
                                    .map(server -> server.getAddress().getHostAddress() + ":" + server.getPort())
                                    .collect(Collectors.joining(" or "))
                            + ", so no new node can be found",
                    "start it (fastdds discovery), or correct ROS_DISCOVERY_SERVER or the link's discovery_server");
        }
        boolean domainFromEnvironment = shared.environment.setsDomain();
        if (domain != ownDomain && (alone || domainFromEnvironment)) {
            return new Findings.Problem(
                    "domain_mismatch",
                    subject,
                    "a device uses DDS domain " + domain
                            + (domainFromEnvironment
                                    ? ", but ROS_DOMAIN_ID is " + ownDomain
                                    : ", where there is no other participant"),
                    "run ROS 2 with ROS_DOMAIN_ID=" + domain + ", or change the device's domain (UXRCE_DDS_DOM_ID on"
                            + " PX4), or give its link a domain");
        }
        if (alone) {
            return new Findings.Problem(
                    "no_participants",
                    subject,
                    "there is no other participant in DDS domain " + domain + " within the range "
                            + shared.scope.range().word(),
                    adviceWhenAlone(domain));
        }
        return null;
    }

    private String adviceWhenAlone(int domain) {
        if (!shared.environment.ignored().isEmpty()) {
            return shared.environment.ignored().stream()
                    .map(Findings.Problem::subject)
                    .collect(Collectors.joining(", ", "the nodes may depend on what the gateway ignores: ", ""));
        }
        String nodes = "start the ROS 2 nodes with ROS_DOMAIN_ID=" + domain;
        if (!shared.scope.servers().isEmpty()) {
            nodes += " and the same ROS_DISCOVERY_SERVER, on Fast DDS";
        } else if (!shared.scope.multicasts()) {
            nodes += " and, on Humble, ROS_LOCALHOST_ONLY=1";
        }
        return nodes + "; for nodes on other hosts, widen the range or list them as peers";
    }

    @Override
    public void close() {
        closed = true;
        List<JoinedDomain> open = List.copyOf(domains.values());
        domains.clear();
        open.forEach(joined -> joined.ros.close());
        sweeper.close();
        shared.unsent.close();
        shared.waiting.close();
    }
}
