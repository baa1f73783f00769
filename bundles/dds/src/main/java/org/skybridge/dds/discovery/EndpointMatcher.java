package org.skybridge.dds.discovery;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.skybridge.api.RefusedException;
import org.skybridge.api.call.Service;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.topic.HashMatch;
import org.skybridge.dds.context.DiscoveryQueue;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.remote.LocalEndpoint;
import org.skybridge.dds.remote.RemoteEndpoint;
import org.skybridge.dds.remote.WriterMatch;
import org.skybridge.dds.wire.EndpointData;
import org.skybridge.dds.wire.Guid;

/** Joins a domain's local and remote endpoints by topic, offers remote writers and servers to the router, and keeps findings. */
public final class EndpointMatcher {

    /** The endpoints of one topic in all of PX4's versions of its name. */
    private static final class TopicVersions {
        final Set<LocalEndpoint> locals = new LinkedHashSet<>(2);
        final Set<RemoteEndpoint> remotes = new LinkedHashSet<>(2);
    }

    private final SharedResources shared;
    private final int domain;
    private final Map<String, TopicVersions> families = new HashMap<>();
    private final Set<TopicVersions> changed = new LinkedHashSet<>();
    private final Map<Guid, HashMatch> selective = new HashMap<>();

    public EndpointMatcher(SharedResources shared, int domain) {
        this.shared = shared;
        this.domain = domain;
    }

    /** Keeps a local endpoint, which is yet to be added, to some of its topic's peers. */
    public void restrict(Guid local, HashMatch match) {
        if (match.isSelective()) {
            selective.put(local, match);
        }
    }

    private boolean accepts(EndpointData local, EndpointData remote) {
        return selective.getOrDefault(local.guid(), HashMatch.ANY).accepts(local.hash(), remote.hash());
    }

    private boolean match(LocalEndpoint local, RemoteEndpoint remote) {
        return Compatibility.match(local.data(), remote.data) && accepts(local.data(), remote.data);
    }

    void add(LocalEndpoint local) {
        TopicVersions family = change(local.data());
        family.locals.add(local);
        for (RemoteEndpoint remote : family.remotes) {
            if (match(local, remote)) {
                local.match(remote);
            }
        }
    }

    public void remove(LocalEndpoint local) {
        TopicVersions family = change(local.data());
        family.locals.remove(local);
        selective.remove(local.data().guid());
        family.remotes.forEach(local::unmatch);
        forgetIfEmpty(family, local.data());
    }

    /** The router may open and close endpoints from within any match or offer. */
    void add(RemoteEndpoint remote) {
        TopicVersions family = change(remote.data);
        family.remotes.add(remote);
        for (LocalEndpoint local : List.copyOf(family.locals)) {
            if (family.locals.contains(local) && match(local, remote)) {
                local.match(remote);
            }
        }
        if (remote.data.writer() && remote.data.isTopic()) {
            try {
                remote.offer = shared.link.exchange().offer(remote.data.toTopic(domain), remote.data.mark());
            } catch (RefusedException e) {
                shared.drops.discoveryFull.increment();
            }
        }
        Service service = remote.data.toService(domain);
        if (service != null) {
            remote.offer = shared.link.exchange().offerServer(service, remote.data.mark());
        }
    }

    void remove(RemoteEndpoint remote) {
        remote.writerProxies.forEach(WriterMatch::finish);
        TopicVersions family = change(remote.data);
        List<LocalEndpoint> locals = List.copyOf(family.locals);
        family.remotes.remove(remote);
        forgetIfEmpty(family, remote.data);
        locals.forEach(local -> local.unmatch(remote));
        remote.problem = shared.findings.replace(remote.problem, null);
        if (remote.offer != null) {
            remote.offer.close();
        }
    }

    /** Brings the findings up to date. It runs a little after the changes, by when related endpoints are known too. */
    public void review(DiscoveryQueue discoveryQueue) {
        changed.forEach(family -> discoveryQueue.add(() -> review(family)));
        changed.clear();
    }

    private void review(TopicVersions family) {
        List<EndpointData> locals =
                family.locals.stream().map(LocalEndpoint::data).toList();
        for (RemoteEndpoint remote : family.remotes) {
            List<EndpointData> accepting =
                    locals.stream().filter(local -> accepts(local, remote.data)).toList();
            Predicate<EndpointData> faces = local -> Compatibility.face(local, remote.data);
            remote.problem = shared.findings.replace(
                    remote.problem,
                    locals.stream().anyMatch(faces) && accepting.stream().noneMatch(faces)
                            ? Compatibility.otherLayout(remote)
                            : Compatibility.find(remote, accepting, family.remotes));
        }
    }

    private TopicVersions change(EndpointData endpoint) {
        TopicVersions family = families.computeIfAbsent(familyName(endpoint), unused -> new TopicVersions());
        changed.add(family);
        return family;
    }

    private void forgetIfEmpty(TopicVersions family, EndpointData endpoint) {
        if (family.locals.isEmpty() && family.remotes.isEmpty()) {
            families.remove(familyName(endpoint));
            changed.remove(family);
        }
    }

    private static String familyName(EndpointData endpoint) {
        return TopicPattern.withoutVersion(endpoint.topic());
    }
}
