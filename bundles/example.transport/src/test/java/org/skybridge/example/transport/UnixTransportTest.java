package org.skybridge.example.transport;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.PortAbsentException;

public class UnixTransportTest {
    @org.junit.Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    private final UnixTransport transport = new UnixTransport();

    private Port open(String scheme) throws IOException {
        return transport.open(LinkUri.parse(scheme + ":" + folder.getRoot() + "/socket"));
    }

    @Test
    public void aDiallerWaitsForItsListener() throws IOException {
        assertThrows(PortAbsentException.class, () -> open("unix"));
        try (var listener = ((Port.Listener) open("unix-listen")).channel();
                var dialled = ((Port.Stream) open("unix")).bytes();
                var accepted = listener.accept()) {
            dialled.write(ByteBuffer.allocate(3));
            assertEquals(3, accepted.read(ByteBuffer.allocate(8)));
        }
    }

    @Test
    public void takesOverAnAbandonedSocketButNotALiveOne() throws IOException {
        ((Port.Listener) open("unix-listen")).channel().close();
        try (var listener = ((Port.Listener) open("unix-listen")).channel()) {
            assertThrows(IOException.class, () -> open("unix-listen"));
            assertTrue(listener.isOpen());
        }
    }

    @Test
    public void leavesOtherFilesAlone() throws IOException {
        Path file = Files.writeString(folder.getRoot().toPath().resolve("socket"), "kept");
        assertThrows(IOException.class, () -> open("unix-listen"));
        assertEquals("kept", Files.readString(file));
    }

    @Test
    public void refusesBadAddresses() {
        for (String bad : List.of("unix:relative", "unix:/a?baud=1", "unix:/" + "a".repeat(200))) {
            assertThrows(bad, RefusedException.class, () -> transport.check(LinkUri.parse(bad)));
        }
    }
}
