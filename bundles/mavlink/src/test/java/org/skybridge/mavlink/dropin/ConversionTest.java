package org.skybridge.mavlink.dropin;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.yaml.FileSnapshot;

public class ConversionTest {
    private static final String CONF = """
            ; as on a real companion
            [General]
            TcpServerPort=0
            DeDuplicationPeriod = 300
            Log=/var/log/flight
            LogMode=while-armed
            MinFreeSpace=20000000000

            [UartEndpoint to.fc]
            Device = /dev/ttyAMA0
            Baud = 921600, 57600,   # whichever
            FlowControl = 1
            BlockMsgIdIn = 105,106

            [udpendpoint Local]
            mode = Eavesdropping
            ADDRESS = [::]
            Port = 14540
            Filter = 0
            AllowMsgIdOut = 30
            Group = air""";

    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    private final List<String> warnings = new ArrayList<>();
    private final FileSnapshot files = new FileSnapshot();

    private Path write(String name, String text) throws IOException {
        Path file = folder.getRoot().toPath().resolve(name);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }

    private List<String> convert(String... words) {
        Map<String, String> environment = Map.of(
                "MAVLINK_ROUTERD_CONF_FILE",
                folder.getRoot() + "/main.conf",
                "MAVLINK_ROUTERD_CONF_DIR",
                folder.getRoot() + "/config.d");
        return new Conversion(
                        RouterArguments.parse(List.of(words)),
                        environment,
                        words.length == 0 ? new FileSnapshot() : files,
                        warnings::add)
                .gatewayFile()
                .lines()
                .map(line -> line.strip().replace("protocol: mavlink, ", ""))
                .filter(line -> !line.startsWith("#") && !line.equals("links:"))
                .toList();
    }

    @Test
    public void aFileReadsTheSameHoweverItWasSaved() throws IOException {
        List<String> expected = List.of(
                "to_fc: { at: 'serial:/dev/ttyAMA0?baud=921600,57600&flow=rtscts', block_messages_in: [105, 106], dedup: 300ms }",
                "Local2: { at: 'udp-listen://[::]:14540', group: 'air', allow_messages_out: [0, 30], dedup: 300ms }",
                "mavlink_log: { folder: '/var/log/flight', telemetry: false, mode: while_armed, min_free: 20000000000B }");
        Path file = write("main.conf", CONF);
        assertEquals(expected, convert());
        write("main.conf", "\uFEFF" + CONF.replace("\n", " \t\r\n\t"));
        assertEquals(expected, convert());
        Files.writeString(file, "# caf\u00e9\n" + CONF, StandardCharsets.ISO_8859_1);
        assertEquals(expected, convert());
        assertEquals(List.of(), warnings);
    }

    @Test
    public void theFolderOverridesTheFileInOrderTheCommandLineOverridesBothAndAllAreWatched() throws IOException {
        write("main.conf", "[General]\nTcpServerPort=1\n[UdpEndpoint a]\nMode=normal\nAddress=10.0.0.1\nPort=1\n");
        write("config.d/20", "[udpendpoint A]\nPort=3\n");
        write("config.d/10.conf", "[UdpEndpoint a]\nPort=2\nAddress=base.example\n");
        write("config.d/.20.swp", "\0");
        assertEquals(List.of("a: { at: 'udp://base.example:3' }"), convert("-t", "0"));
        assertTrue(files.isCurrent());
        write("config.d/30.conf", "");
        assertFalse(files.isCurrent());
    }

    @Test
    public void theCommandLineGivesEndpointsAndTheUnaskedServerStaysOnLoopback() throws IOException {
        write("main.conf", "");
        assertEquals(
                List.of(
                        "uart: { at: 'serial:/dev/absent?baud=57600', sniffer: 254 }",
                        "udp-server: { at: 'udp-listen://0.0.0.0:24550', sniffer: 254 }",
                        "udp: { at: 'udp://127.0.0.1:14550', sniffer: 254 }",
                        "udp2: { at: 'udp://127.0.0.1:14551', sniffer: 254 }",
                        "udp3: { at: 'udp://[::1]:9', sniffer: 254 }",
                        "tcp: { at: 'tcp://10.0.0.2:5760', sniffer: 254 }",
                        "tcp-server: { at: 'tcp-listen://127.0.0.1:5760', sniffer: 254 }",
                        "mavlink_log: { folder: '/l', telemetry: true }"),
                convert(
                        "-e127.0.0.1",
                        "--endpoint",
                        "0.0.0.0",
                        "--endpoints=[::1]:9",
                        "-p",
                        "10.0.0.2:5760",
                        "/dev/absent:57600",
                        "-T",
                        "0.0.0.0:24550",
                        "--sniffer",
                        "254",
                        "-vl",
                        "/l"));
        assertTrue(convert("-t", "5761").get(0).matches(".*tcp-listen://(\\[::]|0.0.0.0):5761.*"));
    }

    @Test
    public void whatIsIgnoredIsNamed() throws IOException {
        Path file = write("main.conf", "[TcpEndpoint a]\nAddress=h\nPort=1\nBlockMsgIdOt=1\n[UdpEndpont b]\n");
        convert();
        assertEquals(file + ":4: ignored: unknown key 'BlockMsgIdOt'; did you mean 'BlockMsgIdOut'?", warnings.get(0));
        assertTrue(warnings.get(1).startsWith(file + ":5: ignored"));
    }

    @Test
    public void anErrorNamesItsLine() throws IOException {
        for (Map.Entry<String, String> bad : Map.of(
                        "Port=1",
                        ":1: a section",
                        "[General]\nLog",
                        ":2: expected",
                        "[UartEndpoint a]",
                        ":1: Device is missing",
                        "[UartEndpoint a]\nDevice=/a\nBlockMsgIdIn=COMMAND_LONG",
                        ":3: each of BlockMsgIdIn",
                        "[UdpEndpoint a]\nMode=sever",
                        ":2: unknown Mode 'sever'; did you mean 'server'",
                        "[TcpEndpoint a]\nAddress=a', b\nPort=1",
                        ":2: 'a', b' is not")
                .entrySet()) {
            Path file = write("main.conf", bad.getKey());
            String refusal = assertThrows(RefusedException.class, this::convert).getMessage();
            assertTrue(refusal, refusal.startsWith(file + bad.getValue()));
        }
    }
}
