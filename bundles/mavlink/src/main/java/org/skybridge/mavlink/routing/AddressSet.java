package org.skybridge.mavlink.routing;

import java.util.BitSet;
import java.util.stream.Collectors;

/** Systems and their components, by addresses as {@link org.skybridge.internal.mavlink.Frames#source} gives them. */
final class AddressSet {
    private final BitSet components = new BitSet();
    private final BitSet systems = new BitSet();

    static String text(int address) {
        return (address >> 8) + ":" + (address & 0xFF);
    }

    void add(int address) {
        components.set(address);
        systems.set(address >> 8);
    }

    boolean contains(int address) {
        return components.get(address);
    }

    boolean hasSystem(int system) {
        return systems.get(system);
    }

    /** Component 0 stands for any of its system. */
    boolean hasTarget(int target) {
        return (target & 0xFF) == 0 ? systems.get(target >> 8) : components.get(target);
    }

    void clear() {
        components.clear();
        systems.clear();
    }

    @Override
    public String toString() {
        return components.stream()
                .limit(12)
                .mapToObj(AddressSet::text)
                .collect(Collectors.joining(", ", "", components.cardinality() > 12 ? " and more" : ""));
    }
}
