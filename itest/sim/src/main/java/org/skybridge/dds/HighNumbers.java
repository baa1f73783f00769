package org.skybridge.dds;

import java.lang.reflect.Field;
import org.skybridge.api.route.Network;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.ros.TopicWriter;
import org.skybridge.dds.writer.HistoryCache;
import org.skybridge.dds.writer.TopicHistory;
import org.skybridge.sim.machine.Intercept;

/** Lets the simulation start a DDS engine's counters just short of where 32 bits wrap. */
public final class HighNumbers {
    private HighNumbers() {}

    /** The network of an engine that has just started. Its heartbeats and its writers' samples wrap after so many. */
    public static Network after(int numbers, Network network) {
        try {
            Object shared = field(DdsEngine.class, "shared").get(network);
            // An engine that has taken over goes on with the numbers of the one before.
            if (((SharedResources) shared).link.inherited() != null) {
                return network;
            }
            field(SharedResources.class, "count").setInt(shared, Integer.MAX_VALUE - numbers);
        } catch (IllegalAccessException e) {
            throw new LinkageError(e.getMessage(), e);
        }
        return Intercept.method(Network.class, network, "openOutlet", (arguments, real) -> {
            TopicWriter outlet = (TopicWriter) real.get();
            // A reader that is matched already would take the jump for a loss.
            if (!outlet.wanted()) {
                startAt(outlet.writer().history(), (1L << Integer.SIZE) - numbers);
            }
            return outlet;
        });
    }

    private static void startAt(HistoryCache ring, long sequence) {
        try {
            field(TopicHistory.class, "first").setLong(ring, sequence);
            field(TopicHistory.class, "last").setLong(ring, sequence - 1);
        } catch (IllegalAccessException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    private static Field field(Class<?> owner, String name) {
        try {
            Field field = owner.getDeclaredField(name);
            field.setAccessible(true);
            return field;
        } catch (NoSuchFieldException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
