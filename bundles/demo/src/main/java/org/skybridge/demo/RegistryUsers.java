package org.skybridge.demo;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Qos;

/** The demo's users of the registry, which attach again whenever that is replaced. Any thread but the loop's. */
final class RegistryUsers implements Handle {
    final VehicleRunner flight = new VehicleRunner();
    final Meter meter = new Meter(System::nanoTime);

    private final List<Handle> held = new ArrayList<>();
    private @Nullable Registry registry;
    private @Nullable Publisher pilot;
    private boolean aboard;

    synchronized void board() {
        aboard = true;
        use(registry);
        flight.start();
    }

    synchronized void use(@Nullable Registry next) {
        held.forEach(Handle::close);
        held.clear();
        pilot = null;
        registry = next;
        if (aboard && next != null) {
            for (VehicleTopic feed : VehicleTopic.values()) {
                held.add(meter.attach(next, feed));
            }
            held.add(flight::detach);
            flight.attach(next);
        }
    }

    synchronized void lose(Registry gone) {
        if (gone.equals(registry)) {
            use(null);
        }
    }

    /** Tells the vehicle to fly a circle, by way of the agent's link as ROS 2 would. */
    synchronized void sendCommand() {
        if (registry == null) {
            return;
        }
        if (pilot == null) {
            TopicSpec spec = new TopicSpec(Vehicle.COMMAND_TYPE, TopicSpec.VARIABLE, Qos.DEFAULT);
            pilot = registry.advertise(TopicId.fromLocal(Vehicle.COMMAND_TOPIC), spec);
            held.add(pilot);
        }
        pilot.publish(new BodyWriter().begin().vector(2, 0, 0).vector(0, 0, 0.4).end());
    }

    @Override
    public synchronized void close() {
        aboard = false;
        use(null);
        flight.close();
    }
}
