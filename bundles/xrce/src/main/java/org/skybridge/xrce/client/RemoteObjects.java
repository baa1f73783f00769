package org.skybridge.xrce.client;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.RosNames;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.text.Words;
import org.skybridge.xrce.entity.CreateRequest;
import org.skybridge.xrce.entity.Entity;
import org.skybridge.xrce.stream.InletWriter;
import org.skybridge.xrce.stream.Streams;
import org.skybridge.xrce.stream.XrceDrops;
import org.skybridge.xrce.wire.CdrReader;
import org.skybridge.xrce.wire.CdrWriter;
import org.skybridge.xrce.wire.ReadData;
import org.skybridge.xrce.wire.Xrce;

/** The endpoints that the router has opened on a client link, indexed by object id and created anew in each session. */
final class RemoteObjects implements Network {
    /** eProsima's agent drops the statuses that do not fit its window, and each endpoint causes three. */
    private static final int MAX_AWAITED = 3;

    private static final long RETRY_NS = 3 * Xrce.SECOND_NS;
    private static final int FIRST_REQUEST_ID = 10;

    /** Null between sessions. */
    @Nullable
    Streams streams;

    private final LinkContext link;
    private final ClientOptions options;
    private final XrceDrops drops;
    private final @Nullable AgentEndpoint[] endpoints = new AgentEndpoint[Xrce.MAX_ID + 1];
    private final BitSet usedIds = new BitSet();
    /** To be created or, if closed, deleted. Its order keeps an id's old and new objects apart. */
    private final Set<AgentEndpoint> pending = new LinkedHashSet<>();

    private final List<AgentEndpoint> awaited = new ArrayList<>();
    private final BitSet declaredDomains = new BitSet();
    private final BitSet deletedReaders = new BitSet();
    private final CdrWriter out = new CdrWriter(2 * CreateRequest.MAX_WRITTEN_BYTES);
    private int requestId = FIRST_REQUEST_ID;

    RemoteObjects(LinkContext link, ClientOptions options, XrceDrops drops) {
        this.link = link;
        this.options = options;
        this.drops = drops;
    }

    @Override
    public Outlet openOutlet(Topic topic, Mark writer, Runnable onDemand) {
        return open(topic, null);
    }

    @Override
    public Handle subscribe(Topic topic, Inlet inlet) {
        return open(topic, inlet);
    }

    void attach(Streams session) {
        streams = session;
        pending.addAll(all());
        declare();
    }

    void detach() {
        streams = null;
        pending.clear();
        awaited.clear();
        declaredDomains.clear();
        deletedReaders.clear();
        for (AgentEndpoint endpoint : all()) {
            endpoint.created = false;
            endpoint.declared = false;
            endpoint.retryNs = Xrce.NEVER;
        }
    }

    /** Sends as much of what is pending as the agent can take. */
    void declare() {
        while (!pending.isEmpty()
                && streams != null
                && awaited.size() < MAX_AWAITED
                && streams.hasRoom(Xrce.RELIABLE)) {
            AgentEndpoint next = pending.iterator().next();
            pending.remove(next);
            if (next.closed) {
                delete(next.id, next.kind);
                delete(next.id, next.groupKind());
                delete(next.id, Xrce.TOPIC);
            } else {
                create(next);
            }
        }
    }

    /** Asks again for what was refused or never answered. */
    void retry() {
        for (AgentEndpoint endpoint : all()) {
            if (link.nowNs() >= endpoint.retryNs) {
                declareAgain(endpoint);
            }
        }
    }

    void declareAgain(AgentEndpoint endpoint) {
        endpoint.created = false;
        endpoint.retryNs = Xrce.NEVER;
        awaited.remove(endpoint);
        pending.add(endpoint);
        declare();
    }

    void remove(AgentEndpoint endpoint) {
        endpoints[endpoint.id] = null;
        usedIds.clear(endpoint.id);
        awaited.remove(endpoint);
        pending.remove(endpoint);
        if (endpoint.declared) {
            deletedReaders.set(endpoint.id);
            pending.add(endpoint);
        }
        declare();
    }

    void onStatus(int request, int status) {
        boolean ok = status == Xrce.OK || status == Xrce.OK_MATCHED;
        if (Xrce.kindOf(request) == Xrce.PARTICIPANT && Xrce.idOf(request) > 0 && !ok) {
            declaredDomains.clear(Xrce.idOf(request) - 1);
        }
        AgentEndpoint endpoint = endpoints[Xrce.idOf(request)];
        if (endpoint == null || endpoint.request != request) {
            return;
        }
        boolean wasAwaited = awaited.remove(endpoint);
        if (!ok) {
            endpoint.created = false;
            endpoint.retryNs = link.nowNs() + RETRY_NS;
            endpoint.onRefused(status);
        } else if (wasAwaited) {
            endpoint.onCreated();
            if (endpoint.kind == Xrce.READER) {
                CdrWriter read = ReadData.writeUnlimited(endpoint.stream(), out);
                endpoint.request = send(Xrce.READ_DATA, 0, endpoint.id, Xrce.READER, read);
            } else {
                link.exchange().resume();
            }
        }
    }

    /** eProsima's agent keeps a key's reads running into its next session, where their ids mean other topics. */
    void onData(int request, CdrReader sample, long receivedNs) {
        int id = Xrce.idOf(request);
        AgentEndpoint endpoint = endpoints[id];
        InletWriter source = endpoint == null ? null : endpoint.source;
        if (endpoint != null && source != null && endpoint.created && endpoint.request == request) {
            source.publish(sample, receivedNs);
        } else if (request != Xrce.NO_REQUEST) {
            drops.unknownObject.increment();
            if (source == null && Xrce.kindOf(request) == Xrce.READER && !deletedReaders.get(id)) {
                deletedReaders.set(id);
                delete(id, Xrce.READER);
            }
        }
    }

    int nextRequest(int id, int kind) {
        requestId = requestId == 0xFFFF ? FIRST_REQUEST_ID : requestId + 1;
        return (requestId << 16) | Xrce.object(id, kind);
    }

    int countCreated(int kind) {
        return (int) all().stream()
                .filter(endpoint -> endpoint.created && endpoint.kind == kind)
                .count();
    }

    private AgentEndpoint open(Topic topic, @Nullable Inlet inlet) {
        int id = usedIds.nextClearBit(1);
        if (id > Xrce.MAX_ID) {
            throw new RefusedException("link " + link.name() + " has " + Xrce.MAX_ID + " endpoints already");
        }
        Entity.TopicName name = ddsName(topic);
        if (name.type().isEmpty() || Math.max(name.name().length(), name.type().length()) > Topic.MAX_NAME) {
            throw new RefusedException("link " + link.name() + " cannot carry " + Words.printable(topic.name())
                    + ": an agent needs a type, and names of " + Topic.MAX_NAME + " characters at most");
        }
        InletWriter source = inlet == null
                ? null
                : new InletWriter(inlet, null, link, options.parameters().key(), Xrce.object(id, Xrce.READER));
        AgentEndpoint endpoint = new AgentEndpoint(this, link.health(), id, topic, source);
        endpoints[id] = endpoint;
        usedIds.set(id);
        if (streams != null) {
            declareAgain(endpoint);
        }
        return endpoint;
    }

    private void create(AgentEndpoint endpoint) {
        int domain = endpoint.topic.domain();
        int participant = Xrce.object(domain + 1, Xrce.PARTICIPANT);
        if (!declaredDomains.get(domain)) {
            declaredDomains.set(domain);
            create(domain + 1, Xrce.PARTICIPANT, new Entity.Participant(options.participant(), 0, false), domain);
        }
        int id = endpoint.id;
        create(id, Xrce.TOPIC, ddsName(endpoint.topic), participant);
        create(id, endpoint.groupKind(), new Entity.Group(), participant);
        Entity entity = new Entity.Endpoint(Xrce.object(id, Xrce.TOPIC), "", endpoint.topic.qos());
        endpoint.request = create(id, endpoint.kind, entity, Xrce.object(id, endpoint.groupKind()));
        endpoint.declared = true;
        endpoint.retryNs = link.nowNs() + RETRY_NS;
        awaited.add(endpoint);
    }

    private int create(int id, int kind, Entity entity, int parent) {
        return send(Xrce.CREATE, Xrce.REPLACE, id, kind, new CreateRequest(entity, parent).write(kind, out));
    }

    private void delete(int id, int kind) {
        send(Xrce.DELETE, 0, id, kind, out.clear());
    }

    private int send(int submessage, int flags, int id, int kind, CdrWriter content) {
        int request = nextRequest(id, kind);
        Objects.requireNonNull(streams).send(Xrce.RELIABLE, submessage, flags, request, content);
        return request;
    }

    private List<AgentEndpoint> all() {
        return usedIds.stream()
                .mapToObj(id -> Objects.requireNonNull(endpoints[id]))
                .toList();
    }

    private static Entity.TopicName ddsName(Topic topic) {
        return new Entity.TopicName(RosNames.topicToDds(topic.name()), RosNames.typeToDds(topic.type()));
    }
}
