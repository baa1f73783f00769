package org.skybridge.bridge;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertThrows;
import static org.skybridge.bridge.BridgeFixture.LINKS;
import static org.skybridge.bridge.BridgeFixture.withRoutes;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.Before;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.bridge.compile.Compilation;
import org.skybridge.bridge.compile.MessageRoute;
import org.skybridge.bridge.compile.Px4Route;
import org.skybridge.bridge.compile.TopicRoute;
import org.skybridge.testkit.Needs;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** The schema for editors and the parser agree. */
public class SchemaTest {
    private static final ObjectMapper JSON = new ObjectMapper();

    @org.junit.Rule
    public final BridgeFixture bench = new BridgeFixture();

    private JsonNode text;
    private Schema schema;

    @Before
    public void readSchema() throws IOException {
        text = JSON.readTree(Needs.root().resolve("docs/gateway.schema.json").toFile());
        schema = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7).getSchema(text);
        bench.write("t.yaml", "publications: [{ topic: /fmu/out/a, type: T }]");
    }

    private List<?> violations(String yaml) {
        Object value =
                new Load(LoadSettings.builder().setSchema(new CoreSchema()).build()).loadFromString(yaml);
        return schema.validate(JSON.<JsonNode>valueToTree(value));
    }

    private static String link(String keys) {
        return "links: { a: { " + keys + " } }";
    }

    private static String route(String keys) {
        return withRoutes("{ from: fc, to: ros, " + keys + " }");
    }

    @Test
    public void bothAcceptGoodFiles() {
        for (String yaml : List.of(
                "links: {}",
                LINKS + "version: 1\ntypes: .\nroutes: []\nx-any: [1]",
                LINKS + "types: []",
                link(
                        "protocol: xrce-agent, at: ['serial:/dev/a', 'tcp://h:1'], domain: 232, namespace: '/uav{key}/a', refs: a.xml"),
                link("protocol: xrce-client, at: 'udp://h:1', key: 0xAA"),
                link("protocol: zenoh-router, at: 'tcp-listen://:1', lease: 5s"),
                link("protocol: dds, range: subnet, peers: [a, b]"),
                route("topic: '**', rate_limit: 50., max_age: 0.5s, depth: 4096"),
                route("topic: '/a{_vN}', as: '/b{_vN}', type: a/msg/B, rate_limit: unlimited"),
                route("topic: [/a, b/c], rate_limit: 10Hz, qos: { reliability: reliable, durability: volatile }"),
                route("topic: /a, deny: true"),
                route("deny: [/a, 'b*']"),
                withRoutes("{ dds_topics: t.yaml, device: local, ros: up, namespace: /a }"))) {
            assertEquals(yaml, List.of(), violations(yaml));
            assertNotNull(bench.compile(yaml));
        }
    }

    @Test
    public void bothRefuseBadFiles() {
        for (String yaml : List.of(
                "routes: []",
                "links:",
                "links: []",
                "[]",
                LINKS + "routes:",
                LINKS + "routes: {}",
                LINKS + "version: 2",
                LINKS + "route: []",
                LINKS + "types:",
                "links: { local: { protocol: dds } }",
                "links: { a.b: { protocol: dds } }",
                "links: { a: dds }",
                link("at: 'udp://h:1'"),
                link("protocol: mqtt"),
                link("protocol: xrce-agent"),
                link("protocol: xrce-agent, at: []"),
                link("protocol: xrce-agent, at: /dev/ttyS0"),
                link("protocol: xrce-agent, at: 'udp://h:1', range: host"),
                link("protocol: xrce-agent, at: 'udp://h:1', namespace: '/{key}'"),
                link("protocol: xrce-agent, at: 'udp://h:1', namespace: /a-b"),
                link("protocol: dds, at: 'udp://h:1'"),
                link("protocol: dds, domain: 233"),
                link("protocol: dds, domain: -1"),
                link("protocol: dds, range: world"),
                link("protocol: dds, namespace: /a"),
                link("protocol: zenoh-router, at: 'tcp-listen://:1', namespace: a"),
                route("depth: 1"),
                route("deny: true"),
                route("deny: false"),
                route("topic: /a, deny: ture"),
                route("topic: []"),
                route("topic: /a/"),
                route("topic: '/a /b'"),
                route("topic: /a, rate: 1"),
                route("topic: /a, rate_limit: 0"),
                route("topic: /a, rate_limit: fast"),
                route("topic: /a, max_age: 500"),
                route("topic: /a, depth: 0"),
                route("topic: /a, depth: 1.5"),
                route("topic: /a, qos: reliable"),
                route("topic: /a, qos: { reliability: always }"),
                route("topic: /a, qos: { depth: 1 }"),
                withRoutes("{ to: ros, topic: /a }"),
                withRoutes("{ dds_topics: t.yaml, device: fc }"),
                withRoutes("{ dds_topics: t.yaml, device: fc, ros: ros, topic: /a }"))) {
            assertNotEquals(yaml, List.of(), violations(yaml));
            assertThrows(yaml, RefusedException.class, () -> bench.compile(yaml));
        }
    }

    @Test
    public void bothKnowTheSameKeys() {
        Map.of(
                        "",
                        Compilation.KEYS,
                        "/definitions/route",
                        TopicRoute.KEYS,
                        "/definitions/route/properties/qos",
                        TopicRoute.QOS_KEYS,
                        "/definitions/messageRoute",
                        MessageRoute.KEYS,
                        "/definitions/px4Route",
                        Px4Route.KEYS)
                .forEach((place, keys) -> assertEquals(
                        Set.copyOf(keys),
                        text.at(place + "/properties").properties().stream()
                                // Other bundles read these.
                                .filter(key -> !key.getValue()
                                        .path("$comment")
                                        .asText()
                                        .equals("section"))
                                .map(Map.Entry::getKey)
                                .collect(Collectors.toSet())));
    }

    /** The parser needs the mavlink bundle for these, so ManualIT gives them to it. */
    @Test
    public void theSchemaAcceptsTheManualsMavlinkFiles() throws IOException {
        String[] blocks =
                Files.readString(Needs.root().resolve("docs/mavlink.md")).split("```(yaml)?", -1);
        for (int i = 1; i < blocks.length; i += 2) {
            assertEquals(blocks[i], List.of(), violations(blocks[i]));
            assertNotEquals(List.of(), violations(blocks[i].replace("at:", "standby: maybe, at:")));
        }
    }

    @Test
    public void bothAcceptTheExamples() throws IOException {
        try (var files = Files.list(Needs.root().resolve("docs/examples"))) {
            List<Path> examples = files.filter(Files::isRegularFile).toList();
            assertFalse(examples.isEmpty());
            for (Path example : examples) {
                assertEquals(example.toString(), List.of(), violations(Files.readString(example)));
                assertFalse(bench.compile(example).rules().isEmpty());
            }
        }
    }
}
