package org.skybridge.transport.can;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.PacketFormat;
import org.skybridge.api.wire.PortAbsentException;

public class CanTransportTest {
    private final CanTransport transport = new CanTransport();
    private final PacketFormat format = new CanFdFormat();

    private static ByteBuffer packet(String hex, int bytes) {
        return ByteBuffer.wrap(Arrays.copyOf(HexFormat.of().parseHex(hex), bytes))
                .order(ByteOrder.LITTLE_ENDIAN);
    }

    @Test
    public void aFrameLiesBehindItsLengthUnderAnExtendedIdentifier() {
        ByteBuffer out = packet("ff".repeat(72), 72);
        assertTrue(format.pack(ByteBuffer.wrap(new byte[] {1, 2, 3}), 0x1234, out));
        assertEquals(packet("341200800400000003010203", 72), out.flip());
    }

    @Test
    public void everyLengthThatFitsComesBackWithItsAddress() {
        Random random = new Random(1);
        for (int length = 0; length < 64; length++) {
            byte[] frame = new byte[length];
            random.nextBytes(frame);
            int address = random.nextInt(1 << 29);
            ByteBuffer packet = packet("", 72);
            assertTrue(format.pack(ByteBuffer.wrap(frame), address, packet));
            assertEquals(address, format.unpack(packet.flip()));
            assertEquals(ByteBuffer.wrap(frame), packet);
        }
        assertFalse(format.pack(ByteBuffer.allocate(64), 1, packet("", 72)));
    }

    @Test
    public void otherTrafficOnTheBusIsLeftAlone() {
        for (ByteBuffer other : List.of(
                packet("010000800400000003", 16),
                packet("010000000400000003", 72),
                packet("010000a00400000003", 72),
                packet("010000800400000004", 72),
                packet("01000080ff00000040", 72))) {
            assertEquals(PacketFormat.FOREIGN, format.unpack(other));
        }
    }

    @Test
    public void aMissingInterfaceIsWaitedForAndAnotherKindIsRefused() {
        assertThrows(PortAbsentException.class, () -> transport.open(LinkUri.parse("can:nosuchcan9")));
        assertEquals(
                "lo is not a CAN interface",
                assertThrows(IOException.class, () -> transport.open(LinkUri.parse("can:lo")))
                        .getMessage());
        for (String wrong : List.of("can:", "can:../x", "can:can0?baud=1")) {
            assertThrows(RefusedException.class, () -> transport.check(LinkUri.parse(wrong)));
        }
    }
}
