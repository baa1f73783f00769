package org.skybridge.router;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.types.MessageType;
import org.skybridge.api.types.Types;

/** The router's hold on the registry and the definitions, either of which may come and go. */
final class Nodes {
    /** Devices that all read what they all write make a route for each pair. */
    static final int MAX_ROUTES = 65_536;

    final Loop loop;

    /** Every route reads into this one sample; {@link #forwarding} keeps a second route out while it is in use. */
    final Sample scratch = new Sample();

    boolean forwarding;
    int routes;

    private final Set<Source> sources = new LinkedHashSet<>();
    private final Set<TopicId> taken = new HashSet<>();
    private final List<TopicId> orphans = new ArrayList<>();
    private @Nullable Registry registry;
    private @Nullable Types types;

    Nodes(Loop loop) {
        this.loop = loop;
    }

    @Nullable
    Registry registry() {
        return registry;
    }

    Collection<Source> sources() {
        return sources;
    }

    void use(@Nullable Registry next) {
        sources.forEach(Source::detach);
        registry = next;
        if (next != null) {
            orphans.forEach(next::remove);
            orphans.clear();
            sources.forEach(Source::attach);
        }
    }

    void useTypes(@Nullable Types next) {
        types = next;
        recheckSizes();
    }

    /** Sizes stay as they were while the definitions are away. */
    void recheckSizes() {
        if (types != null) {
            sources.forEach(Source::recheckSize);
        }
    }

    @Nullable
    MessageType type(String name) {
        return types == null ? null : types.find(name);
    }

    /** Gives a source the lowest free instance of a name. */
    TopicId add(Source source, TopicId name) {
        TopicId id = name;
        while (!taken.add(id)) {
            id = id.withInstance(id.instance() + 1);
        }
        sources.add(source);
        return id;
    }

    void remove(Source source, TopicId id, boolean ownsNode) {
        sources.remove(source);
        taken.remove(id);
        if (ownsNode && registry != null) {
            registry.remove(id);
        } else if (ownsNode) {
            orphans.add(id);
        }
    }
}
