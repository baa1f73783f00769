package org.skybridge.sim;

import static org.skybridge.sim.machine.World.MS;

import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Framing;
import org.skybridge.sim.machine.Plug;

/** Firmware that opens a session with the gateway, and starts over when it loses it. */
abstract class Firmware extends Party implements Plug.Owner {
    static final long TICK_NS = 100 * MS;

    private final Framing serialFraming;
    private Plug next;
    private long retryNs = Long.MAX_VALUE;
    private boolean connected;

    Firmware(Scene scene, String name, String link, Framing serialFraming, LinkUri address) {
        super(scene, name, link);
        this.serialFraming = serialFraming;

        plug = new Plug(scene.wiring, address, serialFraming, line);
        world.every(TICK_NS + world.between(0, MS), () -> {
            if (connected) {
                tick();
            } else if (world.nowNs() >= retryNs) {
                connect();
            }
        });
    }

    /** Forgets the session, and asks for a new one. */
    abstract void begin();

    abstract void tick();

    abstract void sayGoodbye();

    abstract boolean isRunning();

    abstract boolean send(Flow flow, byte[] body);

    @Override
    void boot() {
        connect();
    }

    @Override
    final void halt(boolean politely) {
        if (politely && connected) {
            sayGoodbye();
        }
        disconnect(Long.MAX_VALUE);
    }

    @Override
    final boolean publish(Flow flow, byte[] body) {
        return connected && isRunning() && send(flow, body);
    }

    /** Makes its port at an address that its link is about to open. */
    final void expect(LinkUri address) {
        next = new Plug(scene.wiring, address, serialFraming, line);
    }

    /** Carries on there, with its session. */
    final void move() {
        plug.close();
        plug = next;
        if (connected) {
            plug.open(this, false);
        }
    }

    final void startOver(String reason) {
        if (isRunning()) {
            scene.note(this + " starts over: " + reason);
            if (!shaken) {
                scene.ledger.report(Violation.Kind.SESSION_LOST, this + " lost its session: " + reason);
            }
        }
        disconnect(world.nowNs() + TICK_NS);
    }

    @Override
    public void onReset() {
        startOver("its connection was reset");
    }

    private void connect() {
        connected = true;
        plug.open(this, true);
        begin();
    }

    private void disconnect(long untilNs) {
        connected = false;
        retryNs = untilNs;
        plug.close();
        scene.ledger.interrupt(this);
    }
}
