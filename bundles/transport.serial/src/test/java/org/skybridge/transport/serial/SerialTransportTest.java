package org.skybridge.transport.serial;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.rules.Timeout;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.PortAbsentException;
import org.skybridge.testkit.Pty;

/** On a real pseudo-terminal, with {@code stty} as the witness of its settings. */
public class SerialTransportTest {
    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    @Rule
    public final Timeout timeout = Timeout.seconds(60);

    private final SerialTransport transport = new SerialTransport();
    private final Pty pty = new Pty();
    private final List<RandomAccessFile> opened = new ArrayList<>();

    @After
    public void unplug() throws IOException {
        for (RandomAccessFile file : opened) {
            file.close();
        }
        pty.close();
    }

    private Port.Device open(Path path, String query) throws IOException {
        Port.Device device = (Port.Device) transport.open(LinkUri.parse("serial:" + path + query));
        opened.add(device.file());
        return device;
    }

    private Port.Device open(String query) throws IOException {
        return open(pty.path(), query);
    }

    private String stty(String argument) throws IOException {
        ProcessBuilder stty = new ProcessBuilder("stty", "-F", pty.path().toString(), argument);
        stty.environment().put("LC_ALL", "C");
        return new String(stty.start().getInputStream().readAllBytes(), StandardCharsets.UTF_8).replace('\n', ' ');
    }

    private void assertSettings(String... expected) throws IOException {
        String settings = " " + stty("-a");
        for (String setting : expected) {
            assertTrue(setting + " in" + settings, settings.contains(" " + setting + " "));
        }
    }

    @Test
    public void everyByteValuePassesUnchangedThroughAPortThatWasCooked() throws IOException {
        stty("sane");
        RandomAccessFile file = open("").file();
        byte[] all = new byte[256];
        for (int i = 0; i < all.length; i++) {
            all[i] = (byte) (255 - i);
        }
        byte[] received = new byte[256];
        pty.output().write(all);
        file.readFully(received);
        assertArrayEquals(all, received);
        file.write(42);
        file.write(all);
        assertEquals("no echo", 42, pty.input().read());
        assertArrayEquals(all, pty.input().readNBytes(256));
    }

    @Test
    public void theDefaultIs115200BaudWithoutFlowControlOrCarrier() throws IOException {
        stty("crtscts");
        stty("cstopb");
        assertEquals(11_520, open("").bytesPerSecond());
        assertSettings("speed 115200 baud;", "cs8", "-parenb", "-cstopb", "-crtscts", "-ixon", "clocal");
    }

    @Test
    public void closingThePortDoesNotHangUp() throws IOException {
        stty("hupcl");
        open("").file().close();
        assertSettings("-hupcl");
    }

    @Test
    public void anAdapterThatStaysSlowIsNamedWithTheRuleThatCuresIt() throws IOException {
        DeviceNode adapter = new DeviceNode(
                Path.of("/dev/ttyUSB0"), false, folder.newFolder().toPath());
        assertFalse(adapter.hasLatencyTimer());
        Path timer = Files.createDirectory(adapter.sysfs().resolve("device")).resolve("latency_timer");
        Files.writeString(timer, "16\n");
        assertTrue(adapter.hasLatencyTimer());
        String warning = SerialTransport.latencyWarning(adapter).orElseThrow();
        assertTrue(warning, warning.contains("for 16 ms") && warning.endsWith("ATTR{latency_timer}=\"1\""));
        Files.writeString(timer, "1\n");
        assertTrue(SerialTransport.latencyWarning(adapter).isEmpty());
    }

    @Test
    public void aProcessorWithOtherSystemCallsIsRefused() {
        String own = System.setProperty("os.arch", "ppc64le");
        try {
            assertEquals(
                    "this needs Linux on x86-64, ARM64 or 32-bit ARM, not Linux on ppc64le",
                    assertThrows(IOException.class, () -> open("")).getMessage());
        } finally {
            System.setProperty("os.arch", own);
        }
    }

    @Test
    public void anyRateIsTakenAndReadBack() throws IOException {
        assertEquals(184_320, open("?baud=1843200").bytesPerSecond());
    }

    @Test
    public void retuningChangesTheOpenPortAndLosesNoByte() throws IOException {
        RandomAccessFile file = open("?baud=57600").file();
        pty.output().write(7);
        for (int baud : new int[] {9600, 38_400, 57_600, 921_600, 4_000_000}) {
            assertEquals(
                    baud / 10, transport.retune(LinkUri.parse("serial:" + pty.path() + "?flow=RTSCTS&baud=" + baud)));
            assertSettings("speed " + baud + " baud;", "crtscts");
        }
        assertEquals(7, file.read());
        assertThrows("the lock stays", IOException.class, () -> open(""));
    }

    @Test
    public void whatLayInThePortIsDiscarded() throws IOException {
        pty.output().write(new byte[100]);
        RandomAccessFile file = open("").file();
        pty.output().write(9);
        assertEquals(9, file.read());
    }

    @Test
    public void aHeldPortIsRefusedUntouchedUnderAnyNameUntilItIsClosed() throws IOException {
        Path alias = Files.createSymbolicLink(folder.getRoot().toPath().resolve("by-id"), pty.path());
        RandomAccessFile holder = open("?baud=921600").file();
        pty.output().write(5);
        IOException busy = assertThrows(IOException.class, () -> open(alias, "?baud=9600"));
        assertEquals("serial port " + alias + " is in use by another link or program", busy.getMessage());
        assertSettings("speed 921600 baud;");
        assertEquals(5, holder.read());
        holder.close();
        assertEquals(960, open(alias, "?baud=9600").bytesPerSecond());
    }

    @Test
    public void anUnpluggedPortFailsWritesAndIsAbsent() throws IOException {
        RandomAccessFile file = open("").file();
        pty.close();
        assertThrows(IOException.class, () -> file.write(1));
        assertThrows(PortAbsentException.class, () -> open(""));
    }

    @Test
    public void aMissingPortIsAbsentAndIsNotCreated() throws IOException {
        Path missing = folder.getRoot().toPath().resolve("ttyACM0");
        Path dangling = Files.createSymbolicLink(missing.resolveSibling("by-id"), missing);
        assertThrows(PortAbsentException.class, () -> open(missing, ""));
        assertThrows(PortAbsentException.class, () -> open(dangling, ""));
        assertFalse(Files.exists(missing));
    }

    @Test
    public void whatIsNoTerminalIsRefused() throws IOException {
        for (Path path : List.of(folder.newFile().toPath(), folder.newFolder().toPath(), Path.of("/dev/null"))) {
            assertEquals(
                    path + " is not a serial port",
                    assertThrows(IOException.class, () -> open(path, "")).getMessage());
        }
    }

    @Test
    public void noPermissionIsAccessDenied() throws IOException {
        // Root may open anything, so the error number stands in for a port.
        assertTrue(Terminal.failure(pty.path(), 13) instanceof AccessDeniedException);
    }

    @Test
    public void neitherSuccessNorFailureLeaksADescriptor() throws IOException {
        open("").file().close();
        long before = descriptors();
        for (int i = 0; i < 50; i++) {
            RandomAccessFile file = open("").file();
            assertThrows(IOException.class, () -> open(""));
            transport.retune(LinkUri.parse("serial:" + pty.path()));
            file.close();
        }
        assertTrue(descriptors() < before + 25);
    }

    private static long descriptors() throws IOException {
        try (Stream<Path> entries = Files.list(Path.of("/proc/self/fd"))) {
            return entries.count();
        }
    }

    @Test
    public void usbPortsSetTheirOwnPace() throws IOException {
        Path sysfs = folder.newFolder().toPath();
        assertEquals(0, DeviceNode.of(Path.of("ttyACM0"), 166 << 8, sysfs).bytesPerSecond(57_600));
        assertEquals(5760, DeviceNode.of(Path.of("ttyUSB0"), 188 << 8, sysfs).bytesPerSecond(57_600));
        Path gadget = Files.createDirectory(sysfs.resolve("ttyGS0"));
        Files.createSymbolicLink(gadget.resolve("subsystem"), Path.of("../class/tty"));
        Files.createSymbolicLink(sysfs.resolve("240:0"), gadget);
        assertEquals(0, DeviceNode.of(Path.of("ttyGS0"), 240 << 8, sysfs).bytesPerSecond(57_600));
    }

    @Test
    public void wrongAddressesAreRefused() {
        transport.check(LinkUri.parse("serial:/dev/absent?baud=auto&flow=none&pace=off"));
        for (String rest : List.of(
                "", "/a%00", "/a?baud=0", "/a?baud=", "/a?baud=fast", "/a?baud=99999999999", "/a?flow=xon", "/a?b=1")) {
            assertThrows(rest, RefusedException.class, () -> transport.check(LinkUri.parse("serial:" + rest)));
        }
    }
}
