package org.skybridge.web.channel;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Topic;
import org.skybridge.api.types.MessageType;

/**
 * The channels, by name. Sources of one name, domain and layout share a channel, as they share a topic in ROS 2. A
 * channel stays when its sources go, so that a viewer's subscription outlives a device's reboot. On the server's thread.
 */
public final class ChannelTable {
    public static final int MAX_CHANNELS = 16_384;

    private final Predicate<String> shownLinks;
    private final Predicate<String> writable;
    private final Map<String, Channel> byName = new LinkedHashMap<>();
    private final Map<Integer, Channel> byId = new HashMap<>();
    /** The channel names of the sources whose topic name was taken by another layout. */
    private final Map<TopicId, String> ownNames = new HashMap<>();

    private GatewayServices gateway;
    private Survey survey = Survey.NONE;
    /** Stands for all that feeds and sessions follow: each channel's sources, and the registry that has them. */
    private List<Object> shape = List.of();

    private int lastId;
    private long version;
    private int leftOut;

    /** Writable topics that devices read get channels too, since viewers learn a type only from a channel. */
    public ChannelTable(GatewayServices gateway, Predicate<String> shownLinks, Predicate<String> writable) {
        this.gateway = gateway;
        this.shownLinks = shownLinks;
        this.writable = writable;
    }

    /** Reads the registry again. It does not wait for the loop. */
    public void refresh(GatewayServices services, Survey latest) {
        gateway = services;
        survey = latest;
        Registry registry = services.registry();
        List<Object> next = new ArrayList<>();
        next.add(registry == null ? "" : registry);
        for (Channel channel : byName.values()) {
            channel.sources = List.of();
            channel.offeredBy = List.of();
        }
        leftOut = 0;
        for (TopicInfo node : registry == null ? List.<TopicInfo>of() : registry.topics()) {
            addSource(node, next);
        }
        latest.offers().forEach((link, topics) -> {
            if (shownLinks.test(link)) {
                topics.forEach(topic -> addOffer(link, topic, next));
            }
        });
        for (Topic read : latest.readers()) {
            if (writable.test(read.name()) && !byName.containsKey(read.name())) {
                claim(read.name(), read.name(), read.type(), services.type(read.type()));
            }
        }
        // A full table gives up the channels that have no source, so that the next refresh has room.
        if (byName.size() >= MAX_CHANNELS) {
            List.copyOf(byName.values()).stream()
                    .filter(channel -> !channel.isLive())
                    .forEach(this::remove);
            ownNames.values().retainAll(byName.keySet());
        }
        if (!next.equals(shape)) {
            shape = next;
            version++;
        }
    }

    private void addSource(TopicInfo node, List<Object> next) {
        TopicId id = node.id();
        TopicSpec spec = node.spec();
        // What routes deliver to 'local' is a copy of another node's samples.
        if (!node.advertised()
                || spec == null
                || !shownLinks.test(id.link())
                || id.equals(TopicId.toLocal(id.name()))) {
            return;
        }
        MessageType layout = gateway.type(spec.type());
        String name = id.link().equals(TopicId.LOCAL) ? id.name() : nameIn(id.domain(), id.name());
        // A source that once needed a name of its own keeps it, and does not take the other's while that one reboots.
        Channel channel = ownNames.containsKey(id) ? null : claim(name, id.name(), spec.type(), layout);
        if (channel == null && byName.size() < MAX_CHANNELS) {
            ownNames.computeIfAbsent(id, unused -> under(id.source().replaceAll("[^\\w/]", "_"), id.name()));
        }
        if (channel == null && ownNames.containsKey(id)) {
            channel = claim(ownNames.get(id), id.name(), spec.type(), layout);
        }
        if (channel == null) {
            leftOut++;
            return;
        }
        channel.sources = with(channel.sources, node);
        next.add(channel);
        next.add(id);
    }

    private void addOffer(String link, Topic topic, List<Object> next) {
        Channel channel =
                claim(nameIn(topic.domain(), topic.name()), topic.name(), topic.type(), gateway.type(topic.type()));
        if (channel != null && !channel.offeredBy.contains(link)) {
            channel.offeredBy = with(channel.offeredBy, link);
            next.add(channel);
            next.add(link);
        }
    }

    /** Vehicles that are kept apart by their domains have the same names. */
    private String nameIn(int domain, String topic) {
        return domain == survey.domain() ? topic : under("domain_" + domain, topic);
    }

    private static String under(String prefix, String topic) {
        return "/" + prefix + (topic.startsWith("/") ? "" : "/") + topic;
    }

    /** The channel of that name and layout. Null if a live one has the name with another layout, or the table is full. */
    private @Nullable Channel claim(String name, String topic, String type, @Nullable MessageType layout) {
        Channel channel = byName.get(name);
        // Definitions that are away for an update do not end a channel.
        if (channel != null
                && channel.topic.equals(topic)
                && channel.has(type, gateway.types() == null ? channel.layout : layout)) {
            return channel;
        }
        if (channel != null ? channel.isLive() : byName.size() >= MAX_CHANNELS) {
            return null;
        }
        if (channel != null) {
            remove(channel);
        }
        Channel opened = new Channel(++lastId, name, topic, type, layout);
        byName.put(name, opened);
        byId.put(opened.id, opened);
        version++;
        return opened;
    }

    private void remove(Channel channel) {
        byName.remove(channel.name);
        byId.remove(channel.id);
        version++;
    }

    private static <T> List<T> with(List<T> list, T item) {
        List<T> longer = list.isEmpty() ? new ArrayList<>(1) : list;
        longer.add(item);
        return longer;
    }

    /** Grows whenever a channel comes or goes, or its sources change. */
    public long version() {
        return version;
    }

    public Collection<Channel> all() {
        return byName.values();
    }

    public @Nullable Channel named(String name) {
        return byName.get(name);
    }

    public @Nullable Channel withId(int id) {
        return byId.get(id);
    }

    /** How many topics have no channel, because the table is full. */
    public int leftOut() {
        return leftOut;
    }

    /** As of the latest refresh. */
    public GatewayServices gateway() {
        return gateway;
    }

    public Survey survey() {
        return survey;
    }
}
