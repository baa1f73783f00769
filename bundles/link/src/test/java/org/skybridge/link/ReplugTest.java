package org.skybridge.link;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.skybridge.link.Bench.MS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Pty;

/** A board that never speaks unasked, on a port that goes and comes back. */
public class ReplugTest {
    @Rule
    public final Bench bench = new Bench();

    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    private Path path() {
        return folder.getRoot().toPath().resolve("tty");
    }

    private Pty plug() throws IOException {
        Pty pty = bench.own(new Pty());
        Files.createSymbolicLink(path(), pty.path());
        return pty;
    }

    @Test(timeout = 60_000)
    public void aLostBoardIsCalledAtItsOwnAddressAndAgainEachSecond() throws IOException {
        Pty first = plug();
        bench.run("serial:" + path());
        Far.sendFrom(first, bench.serial, 7, Numbers.frame('H', 1, 0, 6));
        Await.until("the session", () -> bench.fc().sessions() == 1);
        Files.delete(path());
        first.close();
        Await.until("the loss", () -> bench.protocol.events.contains("lost"));
        bench.jump(3_600_000 * MS);

        Pty second = plug();
        bench.passUntil("the first call", () -> bench.fc().framesOut() > 0);
        assertArrayEquals(new byte[] {0x7E, 0, 7, 6, 0, 'S'}, second.input().readNBytes(6));
        bench.publish(1, 6);
        bench.pass(3000 * MS);
        assertEquals(4, bench.fc().framesOut());
    }

    @Test
    public void aHeldPeerIsCalledAndGetsItsSamplesOnlyAfterwards() throws IOException {
        Pty pty = plug();
        bench.run("serial:" + path());
        Far far = bench.hello(Far.of(pty, bench.serial), 1);
        far.send('W', 1, 1);
        bench.awaitNumber(1);
        bench.publish(5, 6);
        bench.pass(30 * MS);
        far.await("S0");
        assertFalse(far.frames.contains("N5"));
        far.send('W', 1, 0);
        bench.passUntil("the sample", () -> far.frames.contains("N5"));
    }

    @Test(timeout = 60_000)
    public void aFewDamagedAddressesDoNotRedirectASession() throws IOException {
        Pty pty = plug();
        bench.run("serial:" + path());
        Far.sendFrom(pty, bench.serial, 1, Numbers.frame('H', 1, 0, 6));
        for (int expected : new int[] {1, 1, 1, 3}) {
            Far.sendFrom(pty, bench.serial, 3, Numbers.frame('P', 1, 0, 6));
            assertEquals(expected, pty.input().readNBytes(13)[2]);
        }
    }
}
