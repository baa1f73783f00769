package org.skybridge.zenoh.fleet;

import static org.junit.Assert.assertEquals;
import static org.skybridge.zenoh.Rig.HASH;
import static org.skybridge.zenoh.Rig.MILLISECOND;

import org.junit.Test;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Qos;
import org.skybridge.testkit.FakeExchange;
import org.skybridge.zenoh.Rig;
import org.skybridge.zenoh.ScriptedPeer;

/** What a router has shown of the gateways behind it dates the first commands of its next session. */
public class RouterReturnTest {
    private static final int CONSOLE = 1;

    private final Rig rig = new Rig();
    private final FakeExchange.FakeInlet inlet = rig.tap(Rig.rosTopic("/cmd", HASH, Qos.DEFAULT));

    private static long originOf(int gateway) {
        return new Mark(gateway, 1, 0).origin(0);
    }

    /** Returns the age that the gateway sees in a command of the console's that is held up. */
    private long ageMs(ScriptedPeer router, long heldMs) {
        String mark = "sky:%016x%012x".formatted(originOf(CONSOLE), rig.link.nowNs() / MILLISECOND);
        rig.link.advance(heldMs * MILLISECOND);
        router.send(out -> {
            ScriptedPeer.key(out.u8(0x3d), Rig.rosKey("/cmd", HASH)).u8(0x41);
            out.u8(1).sized(ScriptedPeer.utf8(mark)).sized(new byte[] {0, 1, 0, 0});
        });
        return (rig.link.nowNs() - inlet.samples.remove(0).receivedNs()) / MILLISECOND;
    }

    @Test
    public void aLargeFleetThatSentNothingDoesNotDisplaceTheConsolesClock() {
        ScriptedPeer router = rig.unopened().openAsRouter(1);
        assertEquals(0, ageMs(router, 0));
        for (int gateway = CONSOLE + 1; gateway < 1100; gateway++) {
            String token = "@skybridge/5cb1d6e0%024x/%d".formatted(gateway, originOf(gateway));
            router.declare(ScriptedPeer.TOKEN, gateway, token);
        }
        rig.engine.onPeerLost(router.peer);
        assertEquals(2000, ageMs(rig.unopened().openAsRouter(1), 2000));
    }
}
