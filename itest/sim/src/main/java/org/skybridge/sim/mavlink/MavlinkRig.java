package org.skybridge.sim.mavlink;

import java.util.List;
import org.skybridge.api.health.Finding;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Framing;
import org.skybridge.frame.MavlinkFraming;
import org.skybridge.mavlink.MavlinkProtocol;
import org.skybridge.sim.machine.Machine;
import org.skybridge.sim.machine.Tap;
import org.skybridge.sim.machine.VirtualGateway;
import org.skybridge.sim.machine.World;

/** A virtual gateway with the {@code mavlink} bundle, and stations around it. */
public final class MavlinkRig {
    public final World world;
    public final VirtualGateway gateway;
    public MavlinkProtocol protocol = new MavlinkProtocol();
    private Framing framing = new MavlinkFraming();

    public MavlinkRig(long seed) {
        this(new World(seed), Tap.NONE);
    }

    MavlinkRig(World world, Tap tap) {
        this.world = world;
        gateway = new VirtualGateway(new Machine(world, tap), VirtualGateway.Parts.AS_BUILT, 0);
        gateway.links.add(framing);
        gateway.links.add(protocol);
    }

    /** One entry of {@code links}. The keys, if any, start with a comma. */
    public static String link(String name, String at, String keys) {
        return "  " + name + ": { protocol: mavlink, at: '" + at + "'" + keys + " }\n";
    }

    /** Applies these entries of {@code links}, and the top-level keys that follow them. */
    public void apply(String... parts) {
        gateway.apply("links:\n" + String.join("", parts));
        run(300);
    }

    /** A far end of a link's address. One that connects does so at once, so its link must be open. */
    public Station station(String at, int system, int component, boolean isVehicle) {
        return new Station(this, LinkUri.parse(at), (system << 8) | component, isVehicle);
    }

    public void run(long milliseconds) {
        gateway.run(milliseconds * World.MS);
    }

    /** Starts an update of the {@code mavlink} bundle. */
    public void updateProtocol() {
        gateway.links.remove(protocol);
        protocol = new MavlinkProtocol();
        world.after(20 * World.MS, () -> gateway.post(() -> gateway.links.add(protocol)));
    }

    public void updateFraming() {
        gateway.links.remove(framing);
        framing = new MavlinkFraming();
        world.after(20 * World.MS, () -> gateway.post(() -> gateway.links.add(framing)));
    }

    public long drops(String link, String reason) {
        return gateway.links.links().stream()
                .filter(info -> info.name().equals(link))
                .mapToLong(info -> info.drops().getOrDefault(reason, 0L))
                .sum();
    }

    public List<Finding> findings(String code) {
        return gateway.links.findings().stream()
                .filter(finding -> finding.code().equals(code))
                .toList();
    }
}
