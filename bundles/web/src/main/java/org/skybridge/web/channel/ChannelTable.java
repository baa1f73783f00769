package org.skybridge.web.channel;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.api.topic.Topic;
import org.skybridge.api.types.MessageType;
import org.skybridge.api.types.Types;
import org.skybridge.internal.support.NetworkRepeats;

/**
 * The channels, by name. Sources of one name, domain and layout share a channel, as they share a topic in ROS 2. A
 * channel stays when its sources go, so that a viewer's subscription outlives a device's reboot. On the server's thread.
 */
public final class ChannelTable {
    public static final int MAX_CHANNELS = 16_384;

    private static final Pattern NOT_IN_NAMES = Pattern.compile("[^\\w/]");

    /**
     * A node's counts.
     *
     * @param added the samples since the refresh before
     * @param sampleBytes the mean length of the samples that raised the counts last; -1 before the first
     */
    private record Totals(long samples, long bytes, long added, int sampleBytes) {
        static final Totals NONE = new Totals(0, 0, 0, -1);

        Totals next(TopicInfo node) {
            long more = node.generation() - samples;
            if (more < 0 || node.bytes() < bytes) {
                return NONE.next(node);
            }
            return new Totals(
                    node.generation(),
                    node.bytes(),
                    more,
                    more == 0 ? sampleBytes : (int) ((node.bytes() - bytes) / more));
        }
    }

    private final Predicate<String> shownLinks;
    private final Predicate<String> writable;
    private final Map<String, Channel> byName = new LinkedHashMap<>();
    private final Map<Integer, Channel> byId = new HashMap<>();
    /** The channel names of the sources whose topic name was taken by another layout. */
    private final Map<TopicId, String> ownNames = new HashMap<>();

    /** The domain in which each topic was first seen. */
    private final Map<String, Integer> domains = new HashMap<>();

    private boolean domainsInNames;
    private Map<TopicId, Totals> totals = Map.of();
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
        List<TopicInfo> nodes = registry == null
                ? List.of()
                : registry.topics().stream().filter(this::isShown).toList();
        Map<String, List<Topic>> offers = new HashMap<>(latest.offers());
        offers.keySet().removeIf(shownLinks.negate());
        nodes.stream().map(TopicInfo::id).filter(id -> !isLocal(id)).forEach(id -> noteDomain(id.name(), id.domain()));
        offers.values().forEach(topics -> topics.forEach(topic -> noteDomain(topic.name(), topic.domain())));
        Map<TopicId, Totals> before = totals;
        totals = new HashMap<>();
        for (TopicInfo node : nodes) {
            Totals now = before.getOrDefault(node.id(), Totals.NONE).next(node);
            totals.put(node.id(), now);
            addSource(node, Objects.requireNonNull(node.spec()).type(), now, next);
        }
        offers.forEach((link, topics) -> topics.forEach(topic -> addOffer(link, topic, next)));
        for (Topic read : latest.readers()) {
            Channel known = byName.get(read.name());
            if (writable.test(read.name())
                    && (known == null || (known.layout == null && services.type(read.type()) != null))) {
                claim(read.name(), read.name(), read.type(), null, false);
            }
        }
        // A full table gives up the channels that have no source, so that the next refresh has room.
        if (byName.size() >= MAX_CHANNELS) {
            List.copyOf(byName.values()).stream()
                    .filter(channel -> !channel.isLive())
                    .forEach(this::remove);
            ownNames.values().retainAll(byName.keySet());
            domains.keySet().retainAll(byName.keySet());
        }
        if (!next.equals(shape)) {
            shape = next;
            version++;
        }
    }

    /** What routes deliver to {@code local} is a copy of another node's samples. */
    private boolean isShown(TopicInfo node) {
        TopicId id = node.id();
        return node.advertised() && shownLinks.test(id.link()) && !id.equals(TopicId.toLocal(id.name()));
    }

    private static boolean isLocal(TopicId id) {
        return id.link().equals(TopicId.LOCAL);
    }

    /** Vehicles that are kept apart by their domains have the same topics. From the first such pair on, names show the domain. */
    private void noteDomain(String topic, int domain) {
        if (!domainsInNames && domains.computeIfAbsent(topic, first -> domain) != domain) {
            domainsInNames = true;
            domains.forEach((name, first) -> {
                Channel channel = byName.get(name);
                if (channel != null && first != survey.domain()) {
                    remove(channel);
                }
            });
        }
    }

    private void addSource(TopicInfo node, String type, Totals counts, List<Object> next) {
        TopicId id = node.id();
        Types types = gateway.types();
        boolean sampled = counts.sampleBytes >= 0;
        MessageType layout = sampled && types != null ? types.layoutOf(id, type, counts.sampleBytes) : null;
        // Frames have no namespaces, so only their sender tells two vehicles, or a vehicle and its station, apart.
        String name = type.equals(id.name()) ? ownName(id) : isLocal(id) ? id.name() : nameIn(id.domain(), id.name());
        // A source that once needed a name of its own keeps it, and does not take the other's while that one reboots.
        Channel channel = claim(ownNames.getOrDefault(id, name), id.name(), type, layout, sampled);
        if (channel == null && byName.size() < MAX_CHANNELS) {
            String own = ownName(id);
            ownNames.put(id, own);
            channel = claim(own, id.name(), type, layout, sampled);
        }
        if (channel == null) {
            leftOut++;
            return;
        }
        channel.samples += Math.max(0, counts.added - addedByCopies(channel, id));
        channel.sources = with(channel.sources, node);
        next.add(channel);
        next.add(id);
        // A dialect can be loaded while the sources stay the same.
        next.add(channel.hasFrames() && gateway.frameType(type) != null);
    }

    /** What has been counted for the channel's other nodes that get the same samples as this one. */
    private long addedByCopies(Channel channel, TopicId id) {
        long added = 0;
        for (TopicInfo other : channel.sources) {
            if (NetworkRepeats.areCopies(id, other.id())) {
                added = Math.max(added, totals.getOrDefault(other.id(), Totals.NONE).added);
            }
        }
        return added;
    }

    private static String ownName(TopicId id) {
        return under(NOT_IN_NAMES.matcher(id.source()).replaceAll("_"), id.name());
    }

    private void addOffer(String link, Topic topic, List<Object> next) {
        Channel channel = claim(nameIn(topic.domain(), topic.name()), topic.name(), topic.type(), null, false);
        if (channel != null && !channel.offeredBy.contains(link)) {
            channel.offeredBy = with(channel.offeredBy, link);
            next.add(channel);
            next.add(link);
        }
    }

    private String nameIn(int domain, String topic) {
        return !domainsInNames || domain == survey.domain() ? topic : under("domain_" + domain, topic);
    }

    private static String under(String prefix, String topic) {
        return "/" + prefix + (topic.startsWith("/") ? "" : "/") + topic;
    }

    /**
     * The channel of that name for a source. Null if a live one has the name with another type or layout, or the table
     * is full. A layout that is unknown, as just after a reboot, ends no channel; feeds check each source's samples.
     *
     * @param layout what the source's samples have, or null
     * @param sampled false if it has no sample yet; a new channel then takes the type's usual definition
     */
    private @Nullable Channel claim(
            String name, String topic, String type, @Nullable MessageType layout, boolean sampled) {
        Channel channel = byName.get(name);
        MessageType expected = sampled ? layout : gateway.type(type);
        if (channel != null && channel.topic.equals(topic) && channel.type.equals(type)) {
            boolean gainsLayout = channel.layout == null && expected != null && !channel.isLive();
            if (layout == null ? !gainsLayout : channel.has(layout)) {
                return channel;
            }
        }
        if (channel != null ? channel.isLive() : byName.size() >= MAX_CHANNELS) {
            return null;
        }
        if (channel != null) {
            remove(channel);
        }
        Channel opened = new Channel(++lastId, name, topic, type, expected);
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

    /** Grows whenever a channel comes or goes, its sources change, or its frames gain or lose their definition. */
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
