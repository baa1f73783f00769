package org.skybridge.transport.serial;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Port;

public class PtyTransportTest {
    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    private final PtyTransport transport = new PtyTransport();
    private final List<Port.Device> opened = new ArrayList<>();

    @After
    public void close() throws IOException {
        for (Port.Device port : opened) {
            port.file().close();
        }
        transport.close();
    }

    private void open(String address) throws IOException {
        LinkUri uri = LinkUri.parse("pty:" + address);
        transport.check(uri);
        opened.add((Port.Device) transport.open(uri));
    }

    private static PosixFileAttributes attributes(Path path) throws IOException {
        return Files.readAttributes(path, PosixFileAttributes.class);
    }

    @Test
    public void theLinksFolderIsMade() throws IOException {
        Path link = folder.getRoot().toPath().resolve("run/skybridge/sim");
        open(link.toString());
        Files.write(link, new byte[] {7});
        assertEquals(7, opened.get(0).file().read());
    }

    @Test
    public void aFolderThatCannotBeMadeIsNamed() throws IOException {
        Path inFile = folder.newFile().toPath().resolve("run");
        String message =
                assertThrows(IOException.class, () -> open(inFile + "/sim")).getMessage();
        assertTrue(message, message.startsWith("cannot make a symbolic link in " + inFile + ": "));
    }

    @Test
    public void onlyTheNamedGroupMayOpenTheFarEnd() throws IOException {
        Path link = folder.getRoot().toPath().resolve("sim");
        String own = attributes(folder.getRoot().toPath()).group().getName();
        open(link + "?group=" + own);
        assertEquals(own, attributes(link).group().getName());
        assertEquals("rw-rw----", PosixFilePermissions.toString(attributes(link).permissions()));

        transport.retune(LinkUri.parse("pty:" + link));
        assertEquals("rw-------", PosixFilePermissions.toString(attributes(link).permissions()));
        assertEquals(
                "there is no group 'no-such'",
                assertThrows(IOException.class, () -> open(link + "2?group=no-such"))
                        .getMessage());
    }
}
