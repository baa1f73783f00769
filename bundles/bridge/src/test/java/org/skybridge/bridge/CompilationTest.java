package org.skybridge.bridge;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.skybridge.bridge.BridgeFixture.LINKS;
import static org.skybridge.bridge.BridgeFixture.assertContains;
import static org.skybridge.bridge.BridgeFixture.brief;
import static org.skybridge.bridge.BridgeFixture.withRoutes;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.topic.Timing;
import org.skybridge.bridge.compile.Compilation;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.Rule;
import org.skybridge.internal.yaml.ConfigSource;
import org.skybridge.internal.yaml.FileSnapshot;

public class CompilationTest {
    @org.junit.Rule
    public final BridgeFixture bench = new BridgeFixture();

    @Test
    public void noStartOfASealedFileIsAccepted() {
        String whole = "sealed: true\r\n"
                + BridgeFixture.withRoutes("{ from: fc, to: ros, topic: /** }", "{ from: fc, to: ros, deny: /a }")
                + "...";
        assertEquals(2, bench.compile(whole + "\r\n\r\n").rules().size());
        for (int length = 0; length < whole.length(); length++) {
            assertFalse(bench.errors(whole.substring(0, length)).isEmpty());
        }
    }

    @Test
    public void theFilesMaxAgeHoldsForEachRouteThatGivesNone() {
        String routes = BridgeFixture.withRoutes(
                "{ from: fc, to: ros, topic: /a }", "{ from: fc, to: ros, topic: /b, max_age: 1s }");
        assertEquals(
                List.of(200_000_000L, 1_000_000_000L),
                bench.compile("max_age: 200ms\n" + routes).rules().stream()
                        .map(rule -> rule.limits().maxAgeNs())
                        .toList());
        assertEquals(
                List.of(2_000_000_000L),
                bench.compile("max_age: 2s\nlinks: { ros: { protocol: dds } }").rules().stream()
                        .map(rule -> rule.limits().maxAgeNs())
                        .distinct()
                        .toList());
    }

    @Test
    public void addsCommandsAndRefusesOnesThatCouldNeverMatch() {
        String links = "links: { ros: { protocol: dds } }\n";
        Plan plan = bench.compile(links + "commands: [cmd_vel, /arm/**]");
        assertEquals(
                List.of(true, true, true, false),
                Stream.of("/r1/cmd_vel", "/arm/a/b", "/ap/joy", "/odom")
                        .map(plan.commands()::includes)
                        .toList());
        for (String bad : List.of("", "[/a/]", "['/a, /b']", "{a: b}")) {
            assertFalse(bad, bench.errors(links + "commands: " + bad).isEmpty());
        }
    }

    @Test
    public void readsEveryKeyOfALink() {
        Plan plan = bench.compile("""
                version: 1
                links:
                  fc:
                    protocol: XRCE-Agent
                    at: ["serial:./tty?baud=57600", "tcp://10.0.0.2:5760"]
                    domain: 7
                    namespace: uav{key}/
                    refs: profiles/agent.xml
                  ros: { protocol: dds, range: subnet, peers: [a, b] }
                """);
        List<LinkUri> at = List.of(
                LinkUri.parse("serial:" + bench.path("tty") + "?baud=57600"), LinkUri.parse("tcp://10.0.0.2:5760"));
        assertEquals(
                List.of(
                        new LinkSpec(
                                "fc",
                                "xrce-agent",
                                at,
                                7,
                                "/uav{key}",
                                Map.of("refs", bench.path("profiles/agent.xml").toString())),
                        new LinkSpec("ros", "dds", List.of(), null, "", Map.of("range", "subnet", "peers", "a;b"))),
                plan.links());
    }

    @Test
    public void certificatesAreFoundBesideTheFile() {
        Plan plan =
                bench.compile("links: { a: { protocol: zenoh-client, at: 'tls://h:1?ca=pki/ca.pem&key=/k&name=h' } }");
        assertEquals(
                Map.of("ca", bench.path("pki/ca.pem").toString(), "key", "/k", "name", "h"),
                plan.links().get(0).at().get(0).parameters());
    }

    @Test
    public void aTildeIsTheHomeFolder() {
        Path home = ConfigSource.resolve(Path.of("/etc"), "~");
        assertTrue(home.isAbsolute() && !home.startsWith("/etc"));
        assertEquals(home.resolve("ws"), ConfigSource.resolve(Path.of("/etc"), "~/ws"));
    }

    @Test
    public void readsEveryKeyOfARoute() {
        Rule expected = new Rule(
                "fc",
                "ros",
                TopicPattern.parse("/fmu/out/*"),
                TopicPattern.parse("/uav1/*"),
                "px4_msgs/msg/A",
                Rule.Kind.ALLOW,
                new Rule.Limits(
                        400_000_000, 1_500_000_000, 32, false, true, new Timing(100_000_000, 2_000_000_000, true)),
                "gateway.yaml:6");
        assertEquals(
                List.of(expected),
                bench.rules(
                        "{ from: fc, to: ros, topic: /fmu/out/*, as: /uav1/*, type: 'px4_msgs::msg::A', rate_limit: 2.5,"
                                + " max_age: 1.5s, depth: 32, qos: { reliability: best_effort, durability: TRANSIENT_LOCAL,"
                                + " deadline: 100ms, liveliness: manual_by_topic, lease: 2s } }"));
    }

    @Test
    public void listsMultiply() {
        assertEquals(
                List.of("ALLOW fc>ros /a", "ALLOW fc>ros /b", "ALLOW fc>local /a", "ALLOW fc>local /b"),
                brief(bench.rules("{ from: fc, to: [ros, local], topic: [/a, /b] }")));
    }

    @Test
    public void aDenialCoversEveryVersionAndTheRosSpellingOfItsName() {
        for (String denied :
                List.of("/fmu/in/actuator_motors", "/**/*_motors", "fmu/in/actuator_*", "rt/fmu/in/actuator_motors")) {
            List<Rule> rules = bench.rules("{ from: ros, to: fc, topic: '**', deny: '" + denied + "' }");
            for (String name : List.of("/fmu/in/actuator_motors", "/fmu/in/actuator_motors_v12")) {
                assertTrue(
                        denied + " " + name,
                        rules.stream()
                                .anyMatch(rule -> rule.kind() == Rule.Kind.DENY
                                        && rule.topic().matches(name)));
            }
        }
        assertEquals(
                List.of("DENY ros>fc /a_v1"), BridgeFixture.brief(bench.rules("{ from: ros, to: fc, deny: /a_v1 }")));
    }

    @Test
    public void aDenialThatCanNeverMatchIsAnError() {
        String all = "{ from: ros, to: fc, topic: /fmu/** }";
        assertContains(
                bench.errors(withRoutes("{ from: ros, to: fc, topic: /fmu/**, deny: fmu/in/actuator_* }")),
                "gateway.yaml:6:48: the denial 'fmu/in/actuator_*' can never match");
        assertContains(
                bench.errors(withRoutes(all, "{ from: ros, to: fc, deny: rt/fmu/in/a }")), "did you mean '/fmu/in/a'?");
        assertContains(
                bench.errors(withRoutes("{ from: ros, to: fc, topic: /fmu/**, deny: /uav1/fmu/in/a }")),
                "can never match");
        for (String foreign : List.of(
                "/fmu/in/actuator_.*",
                "/fmu/in/{a,b}",
                "/fmu/a,/fmu/b",
                "/fmu/motor?",
                "^/fmu/in/a",
                ".*actuator.*",
                "**/actuator_{a,b}",
                "fmu/in/(a|b)")) {
            assertContains(
                    bench.errors(withRoutes(all, "{ from: ros, to: fc, deny: '" + foreign + "' }")),
                    "the only wildcards are");
        }
        // This one only silences the finding that no route carries it.
        assertEquals(
                2,
                bench.rules(all, "{ from: ros, to: fc, topic: /other, deny: true }")
                        .size());
    }

    @Test
    public void denyIsAFlagOrAListOfExceptions() {
        assertEquals(
                List.of(
                        "DENY ros>fc /a{_vN}",
                        "DENY ros>fc /b{_vN}",
                        "ALLOW ros>fc /**",
                        "DENY ros>fc /c{_vN}",
                        "ALLOW ros>fc /d"),
                brief(bench.rules(
                        "{ from: ros, to: fc, topic: /a, deny: true }",
                        "{ from: ros, to: fc, topic: /**, deny: [/b] }",
                        "{ from: ros, to: fc, deny: /c }",
                        "{ from: ros, to: fc, topic: /d, deny: false }")));
    }

    @Test
    public void aMisspeltTrueDoesNotTurnADenialIntoAnAllowance() {
        assertContains(bench.errors(withRoutes("{ from: ros, to: fc, topic: /a, deny: ture }")), "'ture'");
    }

    @Test
    public void defaultRoutingJoinsDevicesRosAndLocalButNoFleet() {
        Plan plan = bench.compile(LINKS + "  fleet: { protocol: zenoh-client, at: 'tcp://base:7447' }\n");
        assertEquals(
                Set.of(
                        "fc>fc",
                        "fc>ros",
                        "ros>fc",
                        "fc>up",
                        "up>fc",
                        "local>fc",
                        "fc>local",
                        "local>ros",
                        "ros>local",
                        "local>up",
                        "up>local"),
                plan.rules().stream().map(rule -> rule.from() + ">" + rule.to()).collect(Collectors.toSet()));
        assertTrue(plan.rules().stream().allMatch(rule -> rule.kind() == Rule.Kind.DEFAULT));
    }

    @Test
    public void anEmptyListOfRoutesLetsNothingCrossAndNoValueIsAnError() {
        assertEquals(List.of(), bench.compile(LINKS + "routes: []\n").rules());
        assertContains(bench.errors(LINKS + "routes:\n"), "gateway.yaml:5:8: 'routes' has no value");
    }

    @Test
    public void theDefaultDomainComesFromTheEnvironment() {
        bench.environment.put("ROS_DOMAIN_ID", "42");
        assertEquals(42, bench.compile(LINKS).domain());
        assertEquals(
                List.of(42, 7),
                bench.compile(LINKS + "  other: { protocol: dds, domain: 7 }\n").links().stream()
                        .filter(link -> link.protocol().equals("dds"))
                        .map(LinkSpec::domain)
                        .toList());
        assertContains(
                bench.errors(LINKS + "  again: { protocol: dds, domain: 42 }\n"), "'ros' is already on domain 42");
        bench.environment.put("ROS_DOMAIN_ID", "233");
        assertContains(bench.errors(LINKS), "ROS_DOMAIN_ID is a number from 0 to 232");
    }

    @Test
    public void reportsAllErrorsAtOnceInOrder() {
        assertEquals("""
                gateway.yaml:2:19: unknown protocol 'xrce-agnet'; did you mean 'xrce-agent'?
                gateway.yaml:3:32: unknown range 'subnt'; did you mean 'subnet'?
                gateway.yaml:5:7: unknown key 'form'; did you mean 'from'?
                gateway.yaml:6:21: unknown link 'rso'; did you mean 'ros'?
                gateway.yaml:6:37: repeated key 'topic'; it is first given at gateway.yaml:6""", bench.errors("""
                links:
                  fc: { protocol: xrce-agnet, at: "udp-listen://:8888" }
                  ros: { protocol: dds, range: subnt }
                routes:
                  - { form: fc, to: ros, topic: /a }
                  - { from: fc, to: rso, topic: /a, topic: /b }
                """));
    }

    @Test
    public void refusesTwoSpellingsOfOneAddress() throws IOException {
        assertContains(
                bench.errors(LINKS + "  b: { protocol: xrce-agent, at: 'udp-listen://:8888?pace=1' }\n"),
                "link 'fc' is already at");
        Files.createSymbolicLink(bench.path("by-id"), bench.write("tty", ""));
        assertContains(
                bench.errors(
                        "links: { a: { protocol: xrce-agent, at: 'serial:./tty' }, b: { protocol: xrce-agent, at: 'serial:./by-id' } }"),
                "link 'a' is already at");
    }

    @Test
    public void aWildcardNeverThinsCommands() {
        assertContains(
                bench.errors(withRoutes("{ from: ros, to: [up, fc], topic: /fmu/in/*, rate_limit: 5 }")),
                "must name its topic");
        assertEquals(
                1,
                bench.rules("{ from: ros, to: fc, topic: '/fmu/in/a{_vN}', rate_limit: 5 }")
                        .size());
    }

    @Test
    public void refusesRoutesThatCannotDoWhatTheySay() {
        assertContains(bench.errors(withRoutes("{ from: ros, to: ros, topic: /a }")), "to itself");
        assertContains(bench.errors(withRoutes("{ from: fc, to: ros, topic: /a/*, as: /b }")), "same wildcards");
        assertContains(bench.errors(withRoutes("{ from: fc, to: ros, topic: [/a, /b], as: /c }")), "renames one");
        assertContains(bench.errors(withRoutes("{ from: fc, to: ros, topic: /a, deny: true, depth: 1 }")), "no effect");
        assertContains(bench.errors(LINKS + "types: [absent]\n"), "absent is not a folder");
    }

    @Test
    public void anAddressInUseOutlastsItsTransport() {
        bench.links.apply(bench.compile(LINKS));
        bench.links.transportsStopped = true;
        assertEquals(1, bench.rules("{ from: fc, to: ros, topic: /a }").size());
    }

    @Test
    public void ownKeysWinOverMergesAndEarlierMergesOverLater() {
        Rule rule = bench.compile("x-a: &a { from: fc, to: ros, depth: 1 }\nx-b: &b { depth: 2, max_age: 1s, to: up }\n"
                        + withRoutes("{ <<: [*a, *b], topic: /t, to: local }"))
                .rules()
                .get(0);
        assertEquals(List.of("ALLOW fc>local /t"), brief(List.of(rule)));
        assertEquals(new Rule.Limits(0, 1_000_000_000, 1, null, null), rule.limits());
    }

    @Test
    public void compilesThousandsOfRoutesThatShareAnAnchor() {
        String[] routes = IntStream.range(0, 5000)
                .mapToObj(i -> "{ <<: *base, topic: /t" + i + "/* }")
                .toArray(String[]::new);
        assertEquals(
                5000,
                bench.compile("x-base: &base { from: fc, to: ros }\n" + withRoutes(routes))
                        .rules()
                        .size());
    }

    @Test
    public void boundsSizeNestingAndAliases() {
        assertContains(bench.errors(LINKS + "#".repeat(FileSnapshot.MAX_BYTES)), "is larger than");
        assertContains(bench.errors("links: " + "[".repeat(100_000)), "nested more than");
        assertContains(bench.errors("links: [" + "a,".repeat(100_000) + "]"), "keys and values");
        assertContains(bench.errors("links: &self { <<: *self }"), "refer to themselves");
        StringBuilder laughs = new StringBuilder("x-0: &a0 {}\n");
        for (int i = 1; i < 12; i++) {
            laughs.append("x-%d: &a%d { <<: [%s] }\n".formatted(i, i, ("*a" + (i - 1) + " ,").repeat(9)));
        }
        assertContains(bench.errors(laughs + "links: *a11"), "aliases expand");
        String topics = IntStream.range(0, 6000).mapToObj(i -> "/t" + i).collect(Collectors.joining(","));
        assertContains(
                bench.errors(withRoutes("{ from: fc, to: [ros, up], topic: [" + topics + "] }")),
                "more than 10000 rules");
    }

    @Test
    public void explainsSyntaxErrors() {
        assertEquals("gateway.yaml:1:1: the file is empty", bench.errors("# soon\n"));
        assertContains(
                bench.errors(withRoutes("{ from: fc, to: ros, topic: ** }")), "quote a value that starts with *");
        assertContains(bench.errors("links: { a: { namespace: /uav{key} } }"), "quote a value that has any of");
        assertContains(bench.errors("links:\n  a\0"), "gateway.yaml:2:4: the character U+0000");
        assertContains(bench.errors("links:\n\ta: b"), "gateway.yaml:2:1: ");
        assertContains(bench.errors("# \u00a0\nx-a:\u00a0b\nlinks: {}"), "line 2 has U+00A0");
        assertContains(bench.errors("links: {}\nroutes\u00a0: []"), "'routes\\u00a0'");
        assertContains(bench.errors("version: 2\nfuture: 1"), "version 1");
    }

    @Test
    public void readsFilesAsEditorsSaveThem() throws IOException {
        String yaml = withRoutes("{ from: fc, to: ros, topic: /a } # \uD83D\uDE81");
        Plan expected = bench.compile(yaml);
        for (var charset : List.of(StandardCharsets.UTF_8, StandardCharsets.UTF_16LE, StandardCharsets.UTF_16BE)) {
            Path file = Files.writeString(bench.path("gateway.yaml"), "\uFEFF" + yaml.replace("\n", " \r\n"), charset);
            assertEquals(expected, bench.compile(file));
        }
    }

    @Test
    public void damagedTextIsCompiledOrRefusedWithItsPlace() {
        long seed = new Random().nextLong();
        Random random = new Random(seed);
        String good = "x-a: &a { depth: 4 }\n"
                + withRoutes(
                        "{ <<: *a, from: fc, to: [ros], topic: '/a/**', as: '/b/**', rate_limit: 5., max_age: 2s, qos: { reliability: reliable } }");
        String noise = "{}[]:,&*!|>'\"%@`#-?~\\ \n\t\0\u001b\u00e9\u2028./0aUx<";
        for (int i = 0; i < 2000; i++) {
            StringBuilder text = new StringBuilder(good);
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                int at = random.nextInt(text.length());
                text.replace(at, at + random.nextInt(4), String.valueOf(noise.charAt(random.nextInt(noise.length()))));
            }
            try {
                Compilation compilation = new Compilation(bench.links, Map.of(), new FileSnapshot());
                compilation
                        .gateway(compilation.open(new ConfigSource.Text(text.toString())))
                        .plan(type -> Optional.empty());
            } catch (RefusedException e) {
                e.getMessage()
                        .lines()
                        .forEach(line -> assertTrue(
                                "seed " + seed + ": " + line, line.matches("configuration:\\d+:\\d+: \\P{Cc}+")));
            } catch (RuntimeException e) {
                throw new AssertionError("seed " + seed + ":\n" + text, e);
            }
        }
    }

    @Test
    public void anAddressWithRelativePathsStaysAsItIsWhileItsTransportIsStopped() {
        String yaml = "links: { a: { protocol: zenoh-client, at: 'tls://h:1?ca=pki/ca.pem&name=h' } }";
        Plan running = bench.compile(yaml);
        bench.links.apply(running);
        bench.links.transportsStopped = true;
        assertEquals(running, bench.compile(yaml));
        assertContains(bench.errors(yaml.replace("ca.pem", "other.pem")), "unknown scheme");
    }
}
