package org.skybridge.sim;

import static org.skybridge.sim.machine.World.MS;
import static org.skybridge.sim.machine.World.SECOND;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Medium;
import org.skybridge.internal.core.Plan;
import org.skybridge.sim.machine.Line;
import org.skybridge.sim.machine.VirtualGateway;
import org.skybridge.sim.machine.World;

/**
 * The faults of one seed. It takes a few kinds and leaves the rest out, since a fault that excuses a loss would hide
 * the losses that another one must not cause.
 */
final class Mischief {
    /** The first five last until the lines heal, and the others strike now and then. */
    enum Fault {
        /** Up to 25 % of datagrams are lost, or of a serial line's frames cut. */
        LOSS,
        /** Up to 30 % of datagrams come again. */
        REPETITION,
        /** Up to 30 % of datagrams come late, by up to 60 ms. */
        REORDERING,
        /** A line takes up to 30 ms. */
        DELAY,
        /** Up to 20 % of a serial line's frames have a bit flipped. */
        FLIPS,
        /** The gateway stops for up to 4 s, in its sleep or in the middle of a turn. */
        STALL,
        /** A peer's line is gone for up to 1.8 s. */
        UNPLUG,
        /** A peer crashes or shuts down, and starts again. */
        REBOOT,
        /** A link moves among serial, UDP and TCP, by sky:swap or by the file, and its device follows. */
        SWAP,
        /** A bundle is away for up to 150 ms. */
        UPDATE,
        /** A route is taken out and put back, or a bad file is loaded. */
        RELOAD,
        /** A second vehicle asks for the first one's commands. Both are PX4s, or both ArduPilots. */
        INTRUDER,
        /** A radio loses half of all frames, and then all of them for up to 1.8 s. */
        FADE,
        /** A serial line or a TCP peer takes no bytes for up to 1.8 s, and then gets what the kernel held. */
        STOP,
        /** New nodes each write one sample as soon as they match, and then leave or crash. */
        CHURN,
        /** 50 to 80 waypoints go to the slow board's keep-all reader. */
        BURST
    }

    static final long LENGTH_NS = 3 * SECOND;

    /** A device gives up on an agent that is silent for longer. */
    private static final long HARMLESS_STALL_NS = 2 * SECOND;

    final Set<Fault> kinds = EnumSet.noneOf(Fault.class);

    private final Scene scene;
    private final World world;
    private final Ledger ledger;
    private final VirtualGateway gateway;
    private final List<Party> lossy = new ArrayList<>();
    private final Set<Flow> unrouted = new HashSet<>();

    /** Who or what is in the middle of a fault, and so is spared another. */
    private final Set<Object> busy = new HashSet<>();

    private boolean intruding;
    private int visitors;

    Mischief(Scene scene) {
        this.scene = scene;
        world = scene.world;
        ledger = scene.ledger;
        gateway = scene.gateway;
        double share = world.oneOf(List.of(0.15, 0.3, 0.6));
        Stream.of(Fault.values()).filter(fault -> world.chance(share)).forEach(kinds::add);
    }

    void begin() {
        scene.note("faults: " + kinds);
        scene.parties.stream().filter(party -> world.chance(0.7)).forEach(this::spoilLine);
        for (Fault fault : kinds) {
            for (long left = world.between(1, 3); left > 0; left--) {
                world.after(world.between(0, LENGTH_NS), () -> strike(fault));
            }
        }
    }

    /** Repeats the faults that are only load, which must cost no sample when nothing else is wrong. */
    void addLoad() {
        Stream.of(Fault.CHURN, Fault.BURST).filter(kinds::contains).forEach(this::strike);
    }

    boolean isOver() {
        return busy.isEmpty() && !gateway.machine.isStalling();
    }

    void heal() {
        scene.note("all is healed");
        scene.parties.forEach(party -> party.line.heal());
        lossy.forEach(ledger::interruptUnrepaired);
        if (intruding) {
            scene.intruder.halt(true);
            if (scene.vehicle.shaken) {
                world.after(10 * MS, () -> ledger.interrupt(scene.vehicle));
            }
        }
    }

    private void spoilLine(Party party) {
        Line line = party.line;
        line.loss = rate(Fault.LOSS, 0.25);
        line.repetition = rate(Fault.REPETITION, 0.3);
        line.reordering = rate(Fault.REORDERING, 0.3);
        line.flips = rate(Fault.FLIPS, 0.2);
        line.delayNs = kinds.contains(Fault.DELAY) ? world.between(MS, Scene.LONGEST_DELAY_NS) : line.delayNs;
        if (line.loss + line.reordering + line.flips > 0) {
            lossy.add(party);
            party.shaken |= line.loss + line.flips > 0 || party instanceof PicoDevice;
        }
    }

    private double rate(Fault fault, double most) {
        return kinds.contains(fault) ? most * world.random.nextDouble() : 0;
    }

    private void strike(Fault fault) {
        switch (fault) {
            case STALL -> stall();
            case UNPLUG -> unplug(world.oneOf(scene.parties));
            case REBOOT -> reboot(world.oneOf(scene.parties));
            case SWAP -> swap(world.oneOf(List.copyOf(scene.addresses.keySet())));
            case UPDATE -> update(world.oneOf(List.of(VirtualGateway.Bundle.values())));
            case RELOAD -> reload(world.oneOf(ledger.flows));
            case INTRUDER -> intrude();
            case FADE -> fade(world.oneOf(scene.parties));
            case STOP -> stop(world.oneOf(scene.parties));
            case CHURN -> churn();
            case BURST -> ledger.flows.stream().filter(flow -> flow.keepsAll).forEach(this::burst);
            default -> {}
        }
    }

    private void stall() {
        if (busy.contains(gateway) || gateway.machine.isStalling()) {
            return;
        }
        long nanos = world.between(10 * MS, world.oneOf(List.of(150 * MS, HARMLESS_STALL_NS, 2 * HARMLESS_STALL_NS)));
        int readings = world.chance(0.5) ? 0 : (int) world.between(1, 20);
        scene.note("the gateway stalls for " + nanos / MS + " ms" + (readings == 0 ? " in its sleep" : " at work"));
        scene.parties.forEach(party -> party.shaken |= nanos > HARMLESS_STALL_NS);
        gateway.machine.stall(nanos, readings);
    }

    private void unplug(Party party) {
        if (!busy.add(party)) {
            return;
        }
        scene.note(party + " is unplugged");
        party.shaken = true;
        party.line.unplugged = true;
        if (party.plug != null) {
            party.plug.onUnplugged();
        }
        endOutage(party, () -> party.line.unplugged = false);
    }

    /** A radio first loses much, which leaves gaps in the device's window, and then everything. */
    private void fade(Party party) {
        if (party.plug != null && party.plug.medium() == Medium.STREAM) {
            stop(party);
        } else if (busy.add(party)) {
            scene.note(party + " fades");
            party.shaken = true;
            party.line.fading = 0.5;
            world.after(world.between(0, 200 * MS), () -> {
                party.line.fading = 1;
                endOutage(party, () -> party.line.fading = 0);
            });
        }
    }

    /** Flow control stops a serial line, or a TCP peer stops reading. What the gateway writes stays in its kernel. */
    private void stop(Party party) {
        if (party.plug != null && party.plug.medium() != Medium.DATAGRAM && busy.add(party)) {
            scene.note(party + " stops reading");
            party.shaken = true;
            party.line.stop();
            endOutage(party, party.line::resume);
        }
    }

    private void endOutage(Party party, Runnable end) {
        world.after(world.between(5 * MS, world.oneOf(List.of(200 * MS, 1800 * MS))), () -> {
            scene.note(party + " is back");
            end.run();
            ledger.interruptUnrepaired(party);
            busy.remove(party);
        });
    }

    private void churn() {
        List<Flow> commands = ledger.flows.stream()
                .filter(flow -> flow.source instanceof RosPeer && flow.sink instanceof XrceDevice)
                .toList();
        for (long left = world.between(1, 3); left > 0; left--) {
            Integer number = ++visitors;
            busy.add(number);
            scene.note("visitor" + number + " starts");
            Visitor unused = new Visitor(scene, number, world.oneOf(commands), () -> busy.remove(number));
        }
    }

    /** The line needs two or three times max_age for it. */
    private void burst(Flow flow) {
        scene.note("a burst on " + flow);
        for (long left = world.between(50, 80); left > 0; left--) {
            ledger.publish(flow, flow.source, flow.maxBytes);
        }
    }

    private void reboot(Party party) {
        if (!busy.add(party)) {
            return;
        }
        boolean politely = world.chance(0.3);
        scene.note(party + (politely ? " shuts down" : " crashes"));
        party.shaken = true;
        party.halt(politely);
        world.after(world.between(5 * MS, SECOND), () -> {
            scene.note(party + " boots");
            party.boot();
            ledger.interrupt(party);
            busy.remove(party);
        });
    }

    private void swap(Firmware device) {
        if (!busy.add(device)) {
            return;
        }
        LinkUri next = scene.newAddress();
        device.expect(next);
        change(() -> {
            scene.note(device.link + " is swapped to " + next);
            LinkUri before = scene.addresses.put(device, next);
            if (world.chance(0.5) ? !apply() : !attempt(() -> gateway.links.swap(device.link, next))) {
                scene.addresses.put(device, before);
                busy.remove(device);
                return;
            }
            world.after(world.between(0, 300 * MS), () -> {
                scene.note(device + " moves");
                // Zenoh's frames name no session, and one that was lost in the move may have declared a key.
                device.shaken |= device instanceof PicoDevice;
                device.move();
                ledger.interruptUnrepaired(device);
                // A wire on which no session has been heard yet would close with the next swap.
                world.after(400 * MS, () -> change(() -> world.after(50 * MS, () -> busy.remove(device))));
            });
        });
    }

    private void update(VirtualGateway.Bundle bundle) {
        if (gateway.machine.isStalling() || !busy.add(gateway)) {
            return;
        }
        change(() -> {
            scene.note("the bundle " + bundle + " stops");
            gateway.stop(bundle);
            onUpdate(bundle);
            world.after(
                    world.between(MS, 150 * MS),
                    () -> change(() -> {
                        scene.note("the bundle " + bundle + " starts");
                        gateway.start(bundle);
                        world.after(10 * MS, () -> {
                            onUpdate(bundle);
                            busy.remove(gateway);
                        });
                    }));
        });
    }

    /** A protocol's update costs what its streams held. XRCE devices keep their sessions, unless in a fragment. DDS loses nothing. */
    private void onUpdate(VirtualGateway.Bundle bundle) {
        Set<String> links = switch (bundle) {
            case XRCE -> Set.of("fc", "swarm", "up", QuietBoard.LINK);
            case ZENOH -> Set.of("mcus", "fleet");

            default -> Set.of();
        };
        for (Party party : scene.parties) {
            if (links.contains(party.link)) {
                party.shaken |= bundle != VirtualGateway.Bundle.XRCE || scene.large;
                ledger.interrupt(party);
            }
        }
    }

    private void reload(Flow flow) {
        if (world.chance(0.3)) {
            change(this::reloadBadFile);
        } else if (busy.add(flow)) {
            change(() -> {
                scene.note("the route of " + flow + " is taken out");
                unrouted.add(flow);
                flow.unroutedNs = apply() ? world.nowNs() : -1;
                world.after(world.between(MS, 800 * MS), () -> restore(flow));
            });
        }
    }

    private void restore(Flow flow) {
        change(() -> {
            unrouted.remove(flow);
            if (!apply()) {
                unrouted.add(flow);
                world.after(50 * MS, () -> restore(flow));
                return;
            }
            scene.note("the route of " + flow + " is back");
            flow.unroutedNs = -1;
            flow.interrupt(world.nowNs());
            if (flow.sink.shaken) {
                // The session that it left behind may get the topic first, upon which it is refused for a while.
                ledger.interrupt(flow.sink);
            }
            busy.remove(flow);
        });
    }

    /** It has no routes, and one fault: of spelling, or a port that is taken, which shows only when it is opened. */
    private void reloadBadFile() {
        String extra = world.oneOf(List.of("protocl: dds", "protocol: xrce-agent, at: \"udp-listen://0.0.0.0:8890\""));
        Plan before = gateway.links.plan();
        scene.note("a bad file is loaded");
        String file = scene.file(Set.copyOf(ledger.flows)).replace("links:\n", "links:\n  extra: { " + extra + " }\n");
        if (!busy.contains(gateway) && (attempt(() -> gateway.apply(file)) || !before.equals(gateway.links.plan()))) {
            ledger.report(Violation.Kind.CHANGED_BY_BAD_FILE, "a file with " + extra + " was applied");
        }
    }

    private void intrude() {
        if (!intruding) {
            intruding = true;
            scene.note("the intruder boots");
            scene.intruder.boot();
        }
    }

    private void change(Runnable work) {
        Object token = new Object();
        busy.add(token);
        gateway.post(() -> {
            busy.remove(token);
            work.run();
        });
    }

    /** False if it is refused since a bundle that it needs is away. */
    private boolean apply() {
        String file = scene.file(unrouted);
        return attempt(() -> gateway.apply(file));
    }

    private boolean attempt(Runnable change) {
        try {
            change.run();
            return true;
        } catch (RefusedException e) {
            scene.note("refused: " + e.getMessage());
            return false;
        }
    }
}
