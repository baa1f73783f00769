package org.skybridge.router;

import static org.junit.Assert.assertEquals;
import static org.skybridge.router.Rig.MS;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.route.Exchange;
import org.skybridge.api.route.FramePort;
import org.skybridge.internal.core.Router;
import org.skybridge.testkit.Allocation;

/** The seam for frames that are forwarded by address. */
public class FrameSwitchTest extends OnRig {
    private static final int BROADCAST = 0;

    private final Router.Attachment gcs = rig.link("gcs");
    private final ByteBuffer frame = ByteBuffer.allocate(4);

    private static final class Station implements FramePort.Receiver {
        final FramePort port;
        final int address;
        int got;
        boolean room = true;

        Station(Exchange link, String family, int address) {
            this.address = address;
            port = link.openFramePort(family, this);
        }

        @Override
        public boolean reaches(int source, int target) {
            return target == BROADCAST || target == address;
        }

        @Override
        public boolean offer(ByteBuffer frame, long expiresNs, DropReport drops) {
            got += room ? 1 : 0;
            return room;
        }
    }

    private final Station vehicle = new Station(fc, "mavlink", 1);
    private final Station first = new Station(gcs, "mavlink", 254);
    private final Station second = new Station(gcs, "mavlink", 255);
    private final Station foreign = new Station(gcs, "other", 255);

    private void send(Station from, int target) {
        from.port.forward(frame, from.address, target, rig.loop.nowNs());
    }

    private List<Integer> got() {
        return List.of(vehicle.got, first.got, second.got, foreign.got);
    }

    @Test
    public void aFrameReachesItsTargetsInItsFamilyAlongTheRulesAndNeverItsSender() {
        rig.apply(Rig.rule("fc", "gcs", "mavlink"), Rig.rule("fc", "fc", "**"));
        send(vehicle, BROADCAST);
        send(vehicle, 255);
        send(first, 1);
        assertEquals(List.of(0, 1, 2, 0), got());

        rig.apply(Rig.rule("gcs", "fc", "**"));
        send(first, 1);
        vehicle.port.close();
        send(first, 1);
        assertEquals(List.of(1, 1, 2, 0), got());
        assertEquals(Map.of("no_route", 2L), rig.health.dropped());
    }

    @Test
    public void anOldFrameAndOneThatFindsNoRoomAreDroppedAndNamed() {
        rig.apply(Rig.rule("gcs", "fc", "**"));
        rig.pass(1000 * MS);
        first.port.forward(frame, 254, 1, rig.loop.nowNs() - 501 * MS);
        vehicle.room = false;
        send(first, 1);

        assertEquals(0, vehicle.got);
        assertEquals(Map.of("too_old", 1L, "queue_full", 1L), rig.health.dropped());
        assertEquals(2, rig.health.findings.size());
    }

    @Test
    public void forwardingAllocatesNothing() {
        rig.apply(Rig.rule("fc", "gcs", "**"));
        assertEquals(0, Allocation.bytesPerRun(20_000, () -> send(vehicle, BROADCAST)));
    }
}
