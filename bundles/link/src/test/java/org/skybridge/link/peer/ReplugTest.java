package org.skybridge.link.peer;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.skybridge.link.LinkRig.MS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.link.FakeDevice;
import org.skybridge.link.LinkRig;
import org.skybridge.link.NumberProtocol;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Pty;

/** A board that never speaks unasked, on a port that goes and comes back. */
public class ReplugTest {
    @Rule
    public final LinkRig rig = new LinkRig();

    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    private Path path() {
        return folder.getRoot().toPath().resolve("tty");
    }

    private Pty plug() throws IOException {
        Pty pty = rig.own(new Pty());
        Files.createSymbolicLink(path(), pty.path());
        return pty;
    }

    @Test(timeout = 60_000)
    public void aLostBoardIsCalledAtItsOwnAddressAndAgainEachSecond() throws IOException {
        Pty first = plug();
        rig.run("serial:" + path());
        FakeDevice.sendFrom(first, rig.serial, 7, NumberProtocol.frame('H', 1, 0, 6));
        Await.until("the session", () -> rig.fc().sessions() == 1);
        Files.delete(path());
        first.close();
        Await.until("the loss", () -> rig.protocol.events.contains("lost"));
        rig.jump(3_600_000 * MS);

        Pty second = plug();
        rig.passUntil("the first call", () -> rig.fc().framesOut() > 0);
        assertArrayEquals(new byte[] {0x7E, 0, 7, 6, 0, 'S'}, second.input().readNBytes(6));
        rig.publish(1, 6);
        rig.pass(3000 * MS);
        assertEquals(4, rig.fc().framesOut());
    }

    @Test
    public void aHeldPeerIsCalledAndGetsItsSamplesOnlyAfterwards() throws IOException {
        Pty pty = plug();
        rig.run("serial:" + path());
        FakeDevice far = rig.hello(FakeDevice.of(pty, rig.serial), 1);
        far.send('W', 1, 1);
        rig.awaitNumber(1);
        rig.publish(5, 6);
        rig.pass(30 * MS);
        far.await("S0");
        assertFalse(far.frames.contains("N5"));
        far.send('W', 1, 0);
        rig.passUntil("the sample", () -> far.frames.contains("N5"));
    }

    @Test(timeout = 60_000)
    public void aFewDamagedAddressesDoNotRedirectASession() throws IOException {
        Pty pty = plug();
        rig.run("serial:" + path());
        FakeDevice.sendFrom(pty, rig.serial, 1, NumberProtocol.frame('H', 1, 0, 6));
        for (int expected : new int[] {1, 1, 1, 3}) {
            FakeDevice.sendFrom(pty, rig.serial, 3, NumberProtocol.frame('P', 1, 0, 6));
            assertEquals(expected, pty.input().readNBytes(13)[2]);
        }
    }

    @Test
    public void aPortThatWorkedIsLookedForEvery20Ms() throws IOException {
        Pty first = plug();
        rig.run("serial:" + path());
        FakeDevice board = rig.hello(FakeDevice.of(first, rig.serial), 1);
        rig.pass(3000 * MS);
        Files.delete(path());
        board.close();
        Await.until("the loss", () -> rig.protocol.events.contains("lost"));
        for (int attempt = 1; attempt <= 20; attempt++) {
            long before = attempts();
            rig.jump(20 * MS);
            Await.until("attempt " + attempt, () -> attempts() > before);
        }
    }

    private long attempts() {
        rig.jump(0);
        return rig.loop.info().work().stream()
                .filter(work -> work.name().equals("fc open"))
                .mapToLong(work -> work.runs())
                .sum();
    }
}
