package org.skybridge.sim;

import java.util.List;
import org.skybridge.sim.machine.Line;
import org.skybridge.sim.machine.Plug;
import org.skybridge.sim.machine.World;

/** A peer of the gateway, which publishes and reads the flows that start and end with it. */
abstract class Party {
    final String name;
    final String link;
    final Line line;
    final Scene scene;
    final World world;

    /** Nothing that reached the gateway before this time may reach it. */
    long subscribedNs;

    /** Counts its sessions. */
    int life;

    /** Something was done that may cost it its session. */
    boolean shaken;

    /** Null if it has no address on the gateway's link. */
    Plug plug;

    Party(Scene scene, String name, String link) {
        this.scene = scene;
        this.name = name;
        this.link = link;
        world = scene.world;
        line = new Line(world);
    }

    /** Starts with no memory of an earlier run. */
    abstract void boot();

    /** Stops, by choice with a goodbye. */
    abstract void halt(boolean politely);

    /** False if it has no session, no reader or no room. */
    abstract boolean publish(Flow flow, byte[] body);

    /** Whether its protocol sends lost reliable samples again. */
    abstract boolean repairs();

    /** Whether the gateway can tell from a sample when it was published. */
    boolean sharesClock() {
        return false;
    }

    boolean mayGet(Flow flow) {
        return flow.sink == this;
    }

    List<Flow> written() {
        return scene.ledger.flows.stream().filter(flow -> flow.source == this).toList();
    }

    List<Flow> read() {
        return scene.ledger.flows.stream().filter(flow -> flow.sink == this).toList();
    }

    @Override
    public String toString() {
        return name;
    }
}
