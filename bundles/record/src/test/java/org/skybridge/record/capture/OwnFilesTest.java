package org.skybridge.record.capture;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class OwnFilesTest {
    @Rule
    public final TemporaryFolder temporary = new TemporaryFolder();

    private final List<Path> written = new ArrayList<>();
    private long freeBytes = 10_000;
    private OwnFiles files;

    /** Four files of 100 bytes, by a clock that runs backwards, on a disk whose reserve is 1,000 bytes. */
    @Before
    public void writeFiles() throws IOException {
        files = new OwnFiles(
                temporary.getRoot().toPath().resolve("a/b"),
                "flight",
                ".mcap",
                folder -> new OwnFiles.Space(20_000, freeBytes));
        for (int i = 0; i < 4; i++) {
            written.add(Files.write(files.next(Instant.ofEpochSecond(1000 - i)), new byte[100]));
        }
    }

    @Test
    public void onlyItsOwnOldestFilesGo() throws IOException {
        assertEquals(
                "flight_000001_1970-01-01_00-16-40Z.mcap",
                written.get(0).getFileName().toString());
        Path kept = Files.move(written.get(0), written.get(0).resolveSibling("flight_000001_crash.mcap"));
        assertEquals(List.of(), files.makeRoom(50, 350, 10));
        assertEquals(written.subList(1, 2), files.makeRoom(51, 350, 10));
        assertEquals(written.subList(2, 3), files.makeRoom(0, 350, 1));
        assertEquals(written.subList(3, 4), files.list());
        assertTrue(Files.exists(kept));
    }

    @Test
    public void theDiskKeepsItsReserve() throws IOException {
        freeBytes = 900;
        assertEquals(written.subList(0, 2), files.makeRoom(50, Long.MAX_VALUE, 10));
    }

    @Test
    public void nothingIsDeletedInVain() throws IOException {
        assertThrows(IOException.class, () -> files.makeRoom(50, 149, 10));
        freeBytes = 700;
        assertThrows(IOException.class, () -> files.makeRoom(50, Long.MAX_VALUE, 10));
        assertEquals(written, files.list());
    }
}
