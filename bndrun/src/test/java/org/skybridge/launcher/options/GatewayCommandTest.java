package org.skybridge.launcher.options;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.logging.Level;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.launcher.process.Failure;
import org.skybridge.launcher.process.StateFolder;

public class GatewayCommandTest {
    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    private static GatewaySettings parse(String... words) {
        return GatewayCommand.parse(words[0], List.of(words).subList(1, words.length))
                .orElseThrow();
    }

    private static String yaml(String... words) {
        return parse(words).properties().get("skybridge.yaml");
    }

    private static List<LinkUri> addresses(String... words) {
        return Pattern.compile("at: '((?:[^']|'')*)'")
                .matcher(yaml(words))
                .results()
                .map(match -> LinkUri.parse(match.group(1).replace("''", "'")))
                .toList();
    }

    private static void assertRefused(String line, String naming) {
        Failure failure = assertThrows(line, Failure.class, () -> parse(line.split(" ")));
        assertTrue(failure.getMessage(), failure.getMessage().contains(naming));
        assertNotEquals(0, failure.status());
    }

    @Test
    public void maxAgeAndCommandsBecomeTheFilesKeys() {
        assertTrue(yaml("udp4", "-p", "1", "--max-age", "2s", "--commands", "/a,/b", "--commands=/c")
                .endsWith("max_age: '2s'\ncommands: ['/a', '/b', '/c']\n"));
    }

    @Test
    public void aListenerBindsLoopbackAndSaysHowToWidenIt() {
        assertEquals("""
                links:
                  device: { protocol: xrce-agent, at: 'udp-listen://127.0.0.1:8888' }
                  ros: { protocol: dds }
                """, yaml("udp4", "-p", "8888"));
        assertTrue(parse("udp4", "-p8888").notices().get(0).contains("--bind 0.0.0.0"));
        assertEquals(List.of(LinkUri.parse("tcp-listen://[::1]:7")), addresses("tcp6", "--port", "7"));
    }

    @Test
    public void bindAndRangeWidenIt() {
        assertEquals(
                List.of(LinkUri.parse("tcp-listen://0.0.0.0:7")), addresses("tcp4", "-p", "7", "--bind", "0.0.0.0"));
        assertEquals(
                "fe80::1%eth0",
                addresses("udp6", "-p", "7", "--bind=[fe80::1%eth0]")
                        .get(0)
                        .hostAndPort()
                        .getHostString());
        assertEquals(List.of(), parse("udp6", "-p", "7", "--bind", "::").notices());
        assertTrue(yaml("udp4", "-p", "7", "--ros-range", "SUBNET").contains("dds, range: subnet"));
    }

    @Test
    public void theGuidesSerialLinesWork() throws IOException {
        List<LinkUri> fast = List.of(LinkUri.parse("serial:/dev/ttyUSB0?baud=921600"));
        assertEquals(fast, addresses("serial --dev /dev/ttyUSB0 -b 921600 -m dds -v4".split(" ")));
        assertEquals(fast, addresses("serial -D /dev/ttyUSB0 -b921600".split(" ")));
        assertEquals(
                Level.FINEST, parse("serial --dev /dev/ttyACM0 -v6".split(" ")).level());
        String refs = folder.newFile("it's.xml").toString();
        assertTrue(yaml("serial", "-D", "/dev/x", "--refs", refs)
                .contains("baud=115200', refs: '" + refs.replace("'", "''") + "'"));
    }

    @Test
    public void aPortListIsReadAsPeopleSaveIt() throws IOException {
        String list = Files.writeString(folder.newFile().toPath(), "\uFEFF\r\n /dev/a \r\n\r\n/dev/b")
                .toString();
        assertEquals(addresses("multiserial", "--devs", " /dev/a  /dev/b"), addresses("multiserial", "-f", list));
        assertEquals(2, addresses("multiserial", "-f", list).size());
        assertEquals(List.of(LinkUri.parse("can:can0")), addresses("canfd", "-D", "can0"));
        assertEquals(addresses("serial", "-D", "/dev/a"), addresses("serial", "-f", list));
    }

    @Test
    public void anyPathStaysAPath() {
        String marks = "ab ?&%'\"#:{},=+$\\";
        for (long seed = 0; seed < 100; seed++) {
            String path = new Random(seed)
                    .ints(12, 0, marks.length())
                    .mapToObj(i -> marks.substring(i, i + 1))
                    .collect(Collectors.joining("", "/dev/", "0"));
            assertEquals(
                    "seed " + seed,
                    List.of(new LinkUri("serial", path, Map.of("baud", "115200"))),
                    addresses("serial", "-D", path));
        }
    }

    @Test
    public void whatIsNotSupportedIsRefusedByName() {
        assertRefused("udp4 -p 1 -P 2", "-P is not supported");
        assertRefused("udp4 -p 1 --ros-args -r", "from:=to");
        assertRefused("run a.yaml --ros-args -r a:=b", "remap");
        assertRefused("udp4 -p 1 -m zenoh", "dds or ced");
    }

    @Test
    public void whatALaunchFileAddsIsAcceptedAndNamedInOneLine() {
        GatewaySettings gateway = parse(
                "serial --dev /dev/a -p 8888 -d --ros-args -r __node:=agent -r __ns:=/ --params-file /tmp/p -p a:=1 --log-level warn -r ~/x:=y -e /e --disable-rosout-logs"
                        .split(" "));
        assertEquals(yaml("serial", "--dev", "/dev/a"), gateway.properties().get("skybridge.yaml"));
        assertEquals(
                List.of(
                        "these arguments have no effect: --port --discovery -r __node:=agent -r __ns:=/ --params-file /tmp/p -p a:=1 --log-level warn -r ~/x:=y -e /e --disable-rosout-logs"),
                gateway.notices());
        assertEquals(yaml("canfd", "-D", "can0"), yaml("canfd -D can0 -I 0x1 -m rtps __node:=agent".split(" ")));
        assertEquals(yaml("udp4", "-p", "1"), yaml("udp4", "--port 1", ""));
        assertEquals(
                addresses("multiserial", "--devs", "/dev/a /dev/b"),
                addresses("multiserial --devs /dev/a /dev/b -b 115200".split(" ")));
    }

    @Test
    public void aNamespaceSaysWhatItMovesAndOnlyANamedNodeIsRenamed() {
        GatewaySettings gateway = parse("serial -D /dev/a --ros-args -r __ns:=/a -r wheel:__node:=left".split(" "));
        assertTrue(gateway.properties().get("skybridge.yaml").contains("['__ns:=/a', 'wheel:__node:=left']"));
        assertEquals(
                List.of("__ns:=/a moves the devices' topics, services and nodes: /cmd_vel becomes /a/cmd_vel"),
                gateway.notices());
    }

    @Test
    public void theAgentsOtherFlagsBecomeTheFilesKeys() {
        assertTrue(yaml("udp4", "-d", "-p", "1").contains("discovery: 7400 }"));
        assertTrue(yaml("tcp4", "-p", "1", "-d7401").contains("discovery: 7401 }"));
        assertTrue(yaml("serial", "-D", "/dev/a", "-fc").contains("baud=115200&flow=rtscts"));
        assertEquals(-1, yaml("udp4", "-p", "1", "-m", "ced").indexOf("dds"));
    }

    @Test
    public void aStrayWordIsGivenItsFlag() {
        assertRefused("serial --dev /dev/a baudrate=115200", "write --baudrate 115200");
        assertRefused("serial --dev /dev/a baud_rate:=57600", "write --baudrate 57600");
        assertRefused("serial --dev /dev/a --baud 9600", "write --baudrate");
        assertRefused("serial device=/dev/a", "write --dev /dev/a");
        assertRefused("udp4 port=8888", "write --port 8888");
    }

    @Test
    public void rosArgumentsBecomeTheLinksRemapList() {
        assertTrue(yaml("udp4 --ros-args -r __ns:=/a -- -p 1 --ros-args --remap b:=c --ros-args".split(" "))
                .contains("127.0.0.1:1', remap: ['__ns:=/a', 'b:=c'] }"));
    }

    @Test
    public void aPseudoTerminalIsNamedInTheStateFolder() {
        Path link = StateFolder.locate(parse("pseudoterminal").name()).resolve("pty");
        assertEquals(
                List.of(new LinkUri("pty", link.toString(), Map.of("baud", "57600"))),
                addresses("pseudoterminal", "-b", "57600"));
    }

    @Test
    public void aBadFlagIsNamed() {
        assertRefused("udp5 -p 1", "udp5");
        assertRefused("udp4", "--port");
        assertRefused("udp4 -p 65536", "65536");
        assertRefused("udp4 -p 1 -p 2", "--port");
        assertRefused("udp4 -p 1 -v7", "--verbose");

        assertRefused("udp4 -p 1 --bind ::1", "IPv4");
        assertRefused("udp4 -p 1 --ros-range all", "subnet");
        assertRefused("udp4 -p 1 -r absent.xml", "absent.xml");
        assertRefused("serial -D /dev/a --baud 9600", "--baud");
        assertRefused("serial -D /dev/a -b fast", "fast");
        assertRefused("serial -D /dev/a --bind 0.0.0.0", "--bind");
        assertRefused("serial", "-D PATH");
        assertRefused("run absent.yaml", "absent.yaml");
    }

    @Test
    public void eachGatewayHasItsOwnDefaultFolder() {
        assertEquals(
                parse("udp4", "-p", "1").name(), parse("udp4", "-p1", "-v6").name());
        assertEquals(
                parse("serial", "-D", "/dev/a").name(),
                parse("serial", "-D", "/dev/a", "-b", "9600").name());
        assertNotEquals(
                parse("udp4", "-p", "1").name(),
                parse("udp4", "-p", "1", "--bind", "127.0.0.2").name());
        assertNotEquals(
                GatewaySettings.nameOfFile(Path.of("/a/gateway.yaml")),
                GatewaySettings.nameOfFile(Path.of("/b/gateway.yaml")));
    }
}
