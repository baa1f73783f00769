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
        assertTrue(parse("udp4", "-p8888").notice().contains("--bind 0.0.0.0"));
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
        assertEquals("", parse("udp6", "-p", "7", "--bind", "::").notice());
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
        assertRefused("canfd -D can0 -I 1", "-I is not supported");

        assertRefused("udp4 -p 1 -P 2", "-P is not supported");
        assertRefused("udp4 -p 1 -d7400", "-d is not supported");
        assertRefused("udp4 -p 1 --discovery", "--discovery is not supported");
        assertRefused("udp4 -p 1 --ros-args -p a:=1", "-p is not supported after --ros-args");
        assertRefused("udp4 -p 1 --ros-args -r", "from:=to");
        assertRefused("run a.yaml --ros-args -r a:=b", "remap");
        assertRefused("udp4 -p 1 -m ced", "ced is not supported");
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
        assertRefused("udp4 -p 1 -b 9600", "-b");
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
