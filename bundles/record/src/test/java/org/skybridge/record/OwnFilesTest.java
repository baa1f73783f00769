package org.skybridge.record;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.After;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.record.capture.OwnFiles;

public class OwnFilesTest {
    @Rule
    public final TemporaryFolder temporary = new TemporaryFolder();

    private final List<Path> written = new ArrayList<>();
    private long freeBytes = 10_000;
    private OwnFiles files;

    /** Four files of 100 bytes, by a clock that runs backwards, on a disk whose reserve is 1,000 bytes. */
    @Before
    public void writeFiles() throws IOException {
        files = of("ours");
        for (int i = 0; i < 4; i++) {
            written.add(Files.write(files.next(Instant.ofEpochSecond(1000 - i)), new byte[100]));
        }
    }

    @After
    public void unlock() throws IOException {
        files.close();
    }

    private OwnFiles of(String owner) {
        return new OwnFiles(
                temporary.getRoot().toPath().resolve("a/b"), owner, () -> new OwnFiles.Space(20_000, freeBytes));
    }

    private List<Path> makeRoom(long wantedBytes, long maxBytes) throws IOException {
        return files.makeRoom(written.get(3), wantedBytes, maxBytes);
    }

    @Test
    public void aGatewayLeavesAnothersFilesAloneWhicheverStartsFirst() throws IOException {
        for (int start = 1; start <= 2; start++) {
            try (OwnFiles others = of("theirs")) {
                Path next = Files.write(others.next(Instant.EPOCH), new byte[100]);
                assertEquals(
                        "flight2_00000" + start + "_1970-01-01_00-00-00Z.mcap",
                        next.getFileName().toString());
                assertEquals(start - 1, others.makeRoom(next, 0, 100).size());
            }
            files.close();
        }
        files = of("ours");
        assertTrue(files.next(Instant.EPOCH).getFileName().toString().startsWith("flight_000005_"));
        assertEquals(written, files.list());
    }

    @Test
    public void aSeriesWhoseOwnerFileIsGoneFallsToTheNextGateway() throws IOException {
        files.close();
        Files.delete(written.get(0).resolveSibling(".flight.owner"));
        files = of("renamed");
        files.next(Instant.EPOCH);
        assertEquals(written, files.list());
    }

    @Test
    public void aGatewayKeepsItsSeriesWhenAnEarlierOneFallsFree() throws IOException {
        try (OwnFiles second = of("second")) {
            second.next(Instant.EPOCH);
        }
        files.close();
        Files.delete(written.get(0).resolveSibling(".flight.owner"));
        files = of("second");
        assertTrue(files.next(Instant.EPOCH).getFileName().toString().startsWith("flight2_"));
    }

    @Test
    public void onlyItsOwnOldestFilesGo() throws IOException {
        assertEquals(
                "flight_000001_1970-01-01_00-16-40Z.mcap",
                written.get(0).getFileName().toString());
        Path kept = Files.move(written.get(0), written.get(0).resolveSibling("flight_000001_crash.mcap"));
        assertEquals(List.of(), makeRoom(50, 350));
        assertEquals(written.subList(1, 2), makeRoom(51, 350));
        assertEquals(written.subList(2, 3), makeRoom(0, 199));
        assertEquals(written.subList(3, 4), files.list());
        assertTrue(Files.exists(kept));
    }

    @Test
    public void theDiskKeepsItsReserve() throws IOException {
        freeBytes = 900;
        assertEquals(written.subList(0, 2), makeRoom(50, Long.MAX_VALUE));
    }

    @Test
    public void nothingIsDeletedInVain() throws IOException {
        assertThrows(IOException.class, () -> makeRoom(50, 149));
        freeBytes = 700;
        assertThrows(IOException.class, () -> makeRoom(50, Long.MAX_VALUE));
        assertEquals(written, files.list());
    }
}
