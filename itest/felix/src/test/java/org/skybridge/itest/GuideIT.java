package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.junit.Assert.fail;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.internal.text.Json;
import org.skybridge.testkit.DdsDomain;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Needs;

/**
 * Does what docs/guide.md says, block by block, and expects the output that it shows. The {@code skybridge} commands run
 * as they are written, on a free port and in free domains. Each other program has a stand-in in {@link #run}.
 */
public class GuideIT {
    private static final Pattern BLOCK = Pattern.compile("(?s)```(\\w+)\n(.*?)```");
    /** Rates, times and ports differ from run to run. */
    private static final String VARYING_NUMBER = "(?<![\\d.])(\\d{3,}|\\d+\\.\\d+)(?![\\d.])";

    @Rule
    public final TemporaryFolder scratch = new TemporaryFolder();

    private final Rig rig = new Rig();
    private final int port = Loopback.freeUdpPort();
    private final int webPort = Loopback.freeTcpPort();
    private final int domain = rig.own(DdsDomain.free()).id;
    private final int replayDomain = rig.own(DdsDomain.free()).id;
    /** What a user would have typed in each terminal before. */
    private String preamble = "";

    private Launched gateway;
    private GuideVehicle vehicle;
    private JsonSocket page;
    private int commands;
    private DdsPeer ros;
    private DdsPeer.Endpoint replayed;

    @After
    public void close() throws Exception {
        rig.close();
    }

    @Test
    public void leadsFromInstallingToARunningService() throws Exception {
        ros = rig.own(DdsPeer.start(DdsVendor.CYCLONE, domain));
        replayed = rig.own(DdsPeer.start(DdsVendor.CYCLONE, replayDomain))
                .reader(GuideVehicle.ATTITUDE, GuideVehicle.ATTITUDE_TYPE, DdsPeer.Policy.RELIABLE);
        String guide = Files.readString(Distribution.home().resolve("docs/guide.md"))
                .replaceAll("\\b8888\\b", "" + port)
                .replaceAll("\\b8765\\b", "" + webPort)
                .replace("--domain 42", "--domain " + replayDomain)
                .replace("\\\n", "");
        StringBuilder output = new StringBuilder();
        for (MatchResult block : BLOCK.matcher(guide).results().toList()) {
            String text = block.group(2);
            switch (block.group(1)) {
                case "yaml" -> Files.writeString(folder().resolve("gateway.yaml"), text);
                case "url" -> plot(text.strip());
                case "text" -> text.lines().forEach(line -> assertShown(line, output.toString()));
                case "sh" -> {
                    output.setLength(0);
                    for (String line : text.lines().toList()) {
                        commands++;
                        output.append(run(inScratch(line)));
                    }
                }
                default -> fail("the guide has a block of an unknown kind: " + block.group(1));
            }
        }

        List<String> rows = Files.readAllLines(folder().resolve("flight.csv"));
        assertTrue("the CSV has the flight", rows.stream().anyMatch(row -> row.endsWith(",-2.5")));
        assertTrue("the CSV ends on the ground", rows.get(rows.size() - 1).endsWith(",0.0"));
        assertTrue("the replay has reached ROS 2", replayed.sampleCount() > 0);

        String sample = run("skybridge shell sky:echo " + GuideVehicle.ATTITUDE + " -n 1");
        assertTrue("the service has the vehicle and its types: " + sample, sample.contains("q: [1.0"));
    }

    private String run(String line) throws IOException {
        List<String> words = List.of(line.split(" +"));
        switch (words.get(0)) {
            case "export" -> preamble += "cd '" + Needs.root() + "' && " + line + " && cd '" + folder() + "' && ";
            case "mvn" -> assertTrue(line, words.contains("package"));
            case "git" -> GuideVehicle.writeDefinitions(folder().resolve("px4_msgs"));
            case "make" -> vehicle = new GuideVehicle(rig, port);
            case "ros2" -> {
                return words.get(2).equals("pub") ? publish(words, line.split("'", -1)[1]) : echo(words);
            }
            case "bndrun/package" -> {
                assertTrue(line, Files.isExecutable(Needs.root().resolve(line)));
                // The guide has the user stop the gateway before this step.
                stopGateway();
            }
            case "apt" -> Files.createDirectory(folder().resolve("etc"));
            case "systemctl" -> startGateway(inScratch(commandOfService()));
            case "skybridge", "cp" -> {
                if (words.get(1).equals("bag")) {
                    assertTrue(commands + " commands lead to the CSV", commands <= 10);
                    rig.threads.await("sky:pub to disarm the vehicle", () -> !vehicle.isArmed());
                    awaitPlotted(0);
                    stopGateway();
                }
                if (!List.of("run", "udp4").contains(words.get(1))) {
                    Launched.Result result = runUntilFresh(line);
                    assertEquals(line + "\n" + result.out() + result.err(), 0, result.status());
                    if (line.contains("command: 400")) {
                        rig.threads.await("sky:pub to arm the vehicle", vehicle::isArmed);
                        awaitPlotted(-2.5);
                    }
                    // The guide is in domain 0, which the shell leaves out of a source's name.
                    return (result.out() + result.err()).replace("@" + domain, "");
                }
                startGateway(line);
            }
            default -> fail("this test has no stand-in for: " + line);
        }
        return "";
    }

    /** The line without its need for root. */
    private static String inScratch(String line) {
        return line.replaceFirst("^sudo ", "").replace("/etc/skybridge/", "etc/");
    }

    private static String commandOfService() throws IOException {
        return Files.readAllLines(Distribution.home().resolve("share/skybridge.service")).stream()
                .filter(line -> line.startsWith("ExecStart="))
                .findFirst()
                .orElseThrow()
                .replace("ExecStart=/opt/skybridge/bin/", "");
    }

    /** Asks for what the page would, at that address. {@link WebPageIT} has the page itself. */
    private void plot(String address) {
        String[] parts = address.split("#plot=|:(?=\\w+$)", -1);
        page = rig.own(new JsonSocket(parts[0].replace("http", "ws"), "skybridge.page"));
        page.send(Json.of(Map.of("watch", List.of(Map.of("topic", parts[1], "fields", List.of(parts[2]))))));
        awaitPlotted(0);
    }

    private void awaitPlotted(double z) {
        page.texts.clear();
        page.take(message -> Map.of("z", z).equals(message.get("values")));
    }

    /** Each of the guide's gateways has a state folder of its own, so PX4 connects anew. */
    private void startGateway(String line) throws IOException {
        gateway = start(line);
        gateway.awaitOutput("running; the state folder");
        if (vehicle != null) {
            vehicle = new GuideVehicle(rig, port);
        }
    }

    private void stopGateway() {
        gateway.process().destroy();
        gateway.await();
    }

    /** If a stalled host makes a command too old, {@code sky:pub} says so, and the user repeats it. */
    private Launched.Result runUntilFresh(String line) {
        AtomicReference<Launched.Result> last = new AtomicReference<>();
        rig.threads.await("a fresh command from: " + line, () -> {
            last.set(start(line).await());
            return !last.get().out().matches("(?s)0 of 1 forwarded .*too_old.*");
        });
        return last.get();
    }

    private Launched start(String line) {
        Map<String, String> environment = Map.of("ROS_DOMAIN_ID", "" + domain, "ROS_LOCALHOST_ONLY", "1");
        return rig.own(new Launched(folder(), environment, List.of("sh", "-c", preamble + "exec " + line)));
    }

    /** {@code ros2 topic pub --once TOPIC TYPE YAML}. If a stalled host makes the command too old, the user repeats it. */
    private String publish(List<String> words, String yaml) {
        DdsPeer.Endpoint writer =
                ros.writer(words.get(4), words.get(5), DdsPeer.Policy.RELIABLE).awaitMatches(1);
        writer.write(GuideVehicle.command(yaml));
        rig.threads.await("the vehicle to arm", () -> {
            if (!vehicle.isArmed() && gateway.err().contains("waited longer than max_age")) {
                writer.write(GuideVehicle.command(yaml));
            }
            return vehicle.isArmed();
        });
        return "";
    }

    /** {@code ros2 topic echo --once --field arming_state TOPIC}. It starts too slowly to see a state from before. */
    private String echo(List<String> words) {
        assertEquals(List.of("echo", "--once", "--field", "arming_state"), words.subList(2, 6));
        DdsPeer.Endpoint reader = ros.reader(words.get(6), GuideVehicle.STATUS_TYPE, DdsPeer.Policy.BEST_EFFORT);
        rig.threads.await(
                "the vehicle's state in ROS 2",
                () -> reader.samples().stream().anyMatch(status -> status[0] == vehicle.armingState()));
        return vehicle.armingState() + "\n";
    }

    /** A line of the guide that ends in three dots is the start of the real one. */
    private static void assertShown(String shown, String output) {
        String pattern = Pattern.compile(" +")
                .splitAsStream(shown)
                .map(word -> word.equals("...")
                        ? ".*"
                        : "\\Q" + word.replaceAll(VARYING_NUMBER, "\\\\E[\\\\d.]+\\\\Q") + "\\E")
                .collect(Collectors.joining(" +"));
        assertTrue(
                "the guide shows '" + shown + "', but the output is:\n" + output,
                output.lines().anyMatch(Pattern.compile(pattern).asMatchPredicate()));
    }

    private Path folder() {
        return scratch.getRoot().toPath();
    }
}
