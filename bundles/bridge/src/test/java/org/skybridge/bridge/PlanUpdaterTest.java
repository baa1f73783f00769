package org.skybridge.bridge;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.skybridge.bridge.BridgeFixture.LINKS;
import static org.skybridge.bridge.BridgeFixture.assertContains;
import static org.skybridge.bridge.BridgeFixture.withRoutes;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.After;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.bridge.compile.DefaultRoutes;
import org.skybridge.bridge.compile.Sections;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.yaml.ConfigSource;
import org.skybridge.internal.yaml.FileSnapshot;
import org.skybridge.internal.yaml.Section;
import org.skybridge.internal.yaml.YamlValue;
import org.skybridge.testkit.Await;

public class PlanUpdaterTest {
    private final Sections sections = new Sections();

    @org.junit.Rule
    public final BridgeFixture bench = new BridgeFixture();

    private final FakeLinks links = bench.links;
    private final FakeTypes types = new FakeTypes();
    private final List<String> errors = new CopyOnWriteArrayList<>();
    private PlanUpdater gateway = newGateway();

    private PlanUpdater newGateway() {
        return new PlanUpdater(links, () -> Optional.of(types), bench.environment, sections, null, errors::add);
    }

    @After
    public void close() {
        gateway.close();
    }

    @Test
    public void aSectionIsAppliedOnlyWithAnAcceptedFileAndEndsWithItsKey() {
        List<String> events = new CopyOnWriteArrayList<>();
        sections.add("unused", () -> {
            throw new AssertionError("no file has this key");
        });
        provideWeb(events);
        run(carrying("/a") + "web: 1\n");
        bench.write("gateway.yaml", carrying("/a") + "web: 2\nmistake: 1\n");
        assertThrows(RefusedException.class, gateway::reload);
        bench.write("gateway.yaml", carrying("/a"));
        gateway.reload();
        assertEquals(List.of("1", "removed"), events.stream().distinct().toList());
    }

    @Test
    public void anUpdatedBundleGetsTheRunningSettingsWhileTheFileIsRefused() {
        provideWeb(new CopyOnWriteArrayList<>());
        run(carrying("/a") + "web: 1\n");
        bench.write("gateway.yaml", carrying("/a") + "web: 2\nmistake: 1\n");
        List<String> events = new CopyOnWriteArrayList<>();
        provideWeb(events);
        assertThrows(RefusedException.class, gateway::reload);
        assertThrows(RefusedException.class, gateway::reload);
        assertEquals(List.of("1"), events);
    }

    private void provideWeb(List<String> events) {
        Section web = new Section() {
            @Override
            public Runnable read(YamlValue value, FileSnapshot files) {
                String port = value.as(text -> text).orElse("");
                return () -> events.add(port);
            }

            @Override
            public void remove() {
                events.add("removed");
            }
        };
        sections.add("web", () -> web);
    }

    private static String carrying(String topic) {
        return withRoutes("{ from: fc, to: ros, topic: " + topic + " }");
    }

    private Path run(Path file) {
        gateway.start(new ConfigSource.File(file));
        gateway.applyFirst();
        return file;
    }

    private Path run(String yaml) {
        return run(bench.write("gateway.yaml", yaml));
    }

    private void awaitTopic(String topic) {
        Await.until(
                topic,
                () -> links.plan().rules().stream()
                                .anyMatch(rule -> rule.topic().toString().contains(topic))
                        && gateway.problem().isEmpty());
    }

    private void awaitProblem(String part) {
        Await.until(part, () -> gateway.problem().contains(part));
    }

    private void relink(String link, String target) throws IOException {
        Files.move(Files.createSymbolicLink(bench.path("new-link"), Path.of(target)), bench.path(link), ATOMIC_MOVE);
    }

    @Test
    public void followsSavesInPlaceByRenameAndAfterADeletion() throws IOException {
        Path file = run(carrying("/a"));
        bench.write("gateway.yaml", carrying("/b"));
        awaitTopic("/b");
        Files.move(bench.write("gateway.tmp", carrying("/c")), file, ATOMIC_MOVE);
        awaitTopic("/c");
        Files.delete(file);
        awaitProblem("no such file");
        bench.write("gateway.yaml", carrying("/d"));
        awaitTopic("/d");
    }

    @Test
    public void followsSymbolicLinksToFilesAndFolders() throws IOException {
        bench.write("one/g.yaml", carrying("/a"));
        bench.write("two/g.yaml", carrying("/c"));
        relink("current", "one");
        Files.createDirectory(bench.path("etc"));
        relink("etc/gateway.yaml", "../current/g.yaml");
        run(bench.path("etc/gateway.yaml"));
        bench.write("one/g.yaml", carrying("/b"));
        awaitTopic("/b");
        relink("current", "two");
        awaitTopic("/c");
        bench.write("two/g.yaml", carrying("/d"));
        awaitTopic("/d");
    }

    @Test
    public void followsAFolderThatIsReplaced() throws IOException {
        run(bench.write("conf/g.yaml", carrying("/a")));
        bench.write("next/g.yaml", carrying("/b"));
        Files.move(bench.path("conf"), bench.path("old"));
        Files.move(bench.path("next"), bench.path("conf"));
        awaitTopic("/b");
        bench.write("conf/g.yaml", carrying("/c"));
        awaitTopic("/c");
    }

    @Test
    public void followsATableThatTheFileNamesEvenBeforeItExists() {
        run(carrying("/a"));
        bench.write("gateway.yaml", withRoutes("{ dds_topics: px4/t.yaml, device: fc, ros: ros }"));
        awaitProblem("no such file");
        for (String topic : List.of("/fmu/out/b", "/fmu/out/c")) {
            bench.write("px4/t.yaml", "publications: [{ topic: " + topic + ", type: T }]");
            awaitTopic(topic);
        }
    }

    @Test
    public void waitsForAWriterThatPausesAfterAValidStart() throws IOException {
        Path file = run(carrying("/a"));
        try (Writer writer = Files.newBufferedWriter(file)) {
            writer.append(carrying("/**")).flush();
            awaitProblem("open for writing");
            writer.append("  - { from: fc, to: ros, deny: /secret }\n").flush();
        }
        awaitTopic("/secret");
        assertTrue(links.applied.stream()
                .noneMatch(plan -> BridgeFixture.brief(plan.rules()).equals(List.of("ALLOW fc>ros /**"))));
    }

    @Test
    public void aCloseWithNoFurtherWriteIsNoticedInAnotherProcess() throws Exception {
        Path file = run(carrying("/a"));
        Process writer = new ProcessBuilder("cat").redirectOutput(file.toFile()).start();
        try (Writer input = writer.outputWriter()) {
            input.append(carrying("/b")).flush();
            awaitProblem("process " + writer.pid());
        }
        awaitTopic("/b");
    }

    @Test
    public void aStartAndAReloadReadAFileThatIsHeldOpen() throws IOException {
        Path file = bench.path("gateway.yaml");
        try (Writer writer = Files.newBufferedWriter(file)) {
            writer.append(carrying("/a")).flush();
            run(file);
            awaitTopic("/a");

            writer.append("  - { from: fc, to: ros, topic: /b }\n").flush();
            awaitProblem("open for writing");
            assertEquals("1 rule added", gateway.reload());

            int applied = links.applied.size();
            gateway.typesArrived();
            Await.until("a later attempt", () -> links.applied.size() > applied);
            assertEquals("", gateway.problem());
        }
    }

    @Test
    public void aReaderHoldsNothingUp() throws IOException {
        try (var reader = Files.newInputStream(run(carrying("/a")))) {
            assertEquals('l', reader.read());
            assertEquals(PlanDifference.NONE, gateway.reload());
        }
    }

    @Test
    public void aFileThatLostItsRoutesOpensDefaultRoutingOnlyOnRequest() {
        Path file = run(carrying("/a"));
        bench.write("gateway.yaml", LINKS);
        awaitProblem("confirm with sky:reload");
        gateway.close();
        gateway = newGateway();
        gateway.start(new ConfigSource.File(file));
        awaitProblem("confirm with sky:reload");
        assertTrue(links.applied.stream().noneMatch(DefaultRoutes::areIn));
        assertEquals("11 rules added, 1 rule removed", gateway.reload());
    }

    @Test
    public void anEmptyOrBrokenFileChangesNothing() {
        run(carrying("/a"));
        Plan running = links.plan();
        bench.write("gateway.yaml", "");
        awaitProblem("the file is empty");
        bench.write("gateway.yaml", carrying("/b").replace("to: ros", "to: nowhere"));
        awaitProblem("gateway.yaml:6:21: unknown link");
        assertEquals(running, links.plan());
    }

    @Test
    public void triesAgainWhenAMissingProviderArrives() {
        ProtocolInfo agent = links.protocols.remove(0);
        gateway.start(new ConfigSource.Text(carrying("/a")));
        awaitProblem("unknown protocol");
        links.protocols.add(agent);
        links.listeners.forEach(Runnable::run);
        awaitTopic("/a");
    }

    @Test
    public void aProviderThatIsOnlyBeingReplacedCausesNoError() {
        run(carrying("/a"));
        ProtocolInfo agent = links.protocols.remove(0);
        gateway.sectionArrived();
        awaitProblem("unknown protocol");
        links.protocols.add(agent);
        links.listeners.forEach(Runnable::run);
        awaitTopic("/a");
        assertEquals(List.of(), errors);
    }

    @Test
    public void aProviderThatStaysAwayIsLogged() {
        run(carrying("/a"));
        links.protocols.remove(0);
        gateway.sectionArrived();
        Await.until("the error", () -> !errors.isEmpty());
        assertContains(errors.get(0), "unknown protocol");
    }

    @Test
    public void aRefusedPlanPutsTheTypesBack() {
        bench.write("a/A.msg", "");
        bench.write("b/B.msg", "");
        run(LINKS + "types: a\n");
        links.portIsBusy = true;
        bench.write("gateway.yaml", LINKS + "types: [b]\n");
        assertContains(assertThrows(RefusedException.class, gateway::reload).getMessage(), "in use");
        gateway.close();
        assertTrue(types.loads.contains(List.of(bench.path("b"))));
        assertEquals(List.of(bench.path("a")), types.loads.get(types.loads.size() - 1));
    }

    @Test
    public void typesAreLoadedOnlyWhenThereIsSomewhereToLook() {
        run(LINKS);
        assertEquals(List.of(), types.loads);
        gateway.close();
        bench.environment.put("AMENT_PREFIX_PATH", "/opt/ros/jazzy");
        gateway = newGateway();
        run(LINKS);
        gateway.change(new ConfigSource.Text(carrying("/a")));
        assertEquals(List.of(List.of()), types.loads);
    }

    @Test
    public void saysWhatChanged() {
        Plan before = bench.compile(carrying("/a"));
        assertEquals(
                PlanDifference.NONE, PlanDifference.between(before, bench.compile("# moved down\n" + carrying("/a"))));
        assertEquals(
                "link fc changed, link down added, link up removed, 1 rule added, 1 rule removed",
                PlanDifference.between(
                        before,
                        bench.compile(carrying("/b").replace("8888", "7777").replace("up:", "down:"))));
    }

    @Test
    public void closingLeavesThePlanAndNoListener() {
        run(carrying("/a"));
        gateway.close();
        assertEquals(1, links.plan().rules().size());
        assertEquals(List.of(), links.listeners);
        Await.until(
                "its threads to end",
                () -> Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread -> thread.getName().startsWith("skybridge-")));
    }
}
