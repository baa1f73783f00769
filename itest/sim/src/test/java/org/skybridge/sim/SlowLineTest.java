package org.skybridge.sim;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.skybridge.sim.machine.World.MS;
import static org.skybridge.sim.machine.World.SECOND;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.Test;
import org.skybridge.sim.machine.VirtualGateway;

/** A reliable burst and a stream of commands share the board's line of 115200 baud, with the default limits. */
public class SlowLineTest {
    private static final int BURST_BYTES = 30_000;

    /** The commands take two fifths of the line, and the burst needs the rest for ten times max_age. */
    @Test
    public void noBestEffortCommandIsLostBesideAReliableBurst() {
        for (int waypointBytes : new int[] {60, 200, 480, 900}) {
            Scene scene = connectedBoard(0, false);
            List<Flow.Entry> waypoints = burst(scene, waypointBytes);
            List<Flow.Entry> commands = commands(scene);
            scene.gateway.run(10 * SECOND);
            assertEquals(waypointBytes + " bytes", List.of(), undelivered(commands));
            assertEquals(waypointBytes + " bytes", List.of(), undelivered(waypoints));
            assertEquals(List.of(), scene.ledger.violations);
            assertEquals(0, scene.gateway.close());
        }
    }

    /** Such a line keeps taking the burst's samples, but they expire in the stream. That is no progress. */
    @Test
    public void aBurstAgesWhileItsLineDeliversOnlyOtherTopics() {
        int delivered = 0;
        for (int run = 0; run < 15; run++) {
            Scene scene = connectedBoard(100L * run, true);
            scene.ledger.ages.oldestNs = 502 * MS;
            flow(scene, "/servo").sink.line.fading = 0.4;
            List<Flow.Entry> waypoints = burst(scene, 200);
            commands(scene);
            scene.gateway.run(7 * SECOND);
            assertEquals("run " + run, List.of(), scene.ledger.violations);
            delivered += waypoints.size() - undelivered(waypoints).size();
            assertEquals(0, scene.gateway.close());
        }
        assertTrue(delivered > 0);
    }

    /** The first scene from this seed on that has the board, with all its peers connected and nothing published. */
    private static Scene connectedBoard(long firstSeed, boolean reliableCommands) {
        Scene scene = LongStream.range(firstSeed, firstSeed + 1000)
                .mapToObj(seed -> new Scene(seed, VirtualGateway.Parts.AS_BUILT))
                .filter(each -> each.bounded
                        && each.ledger.flows.stream()
                                .anyMatch(flow -> flow.topic.equals("/servo") && flow.reliable == reliableCommands))
                .findFirst()
                .orElseThrow();
        scene.gateway.apply(scene.file(Set.of()));
        scene.parties.forEach(Party::boot);
        scene.gateway.run(SECOND);
        return scene;
    }

    private static List<Flow.Entry> burst(Scene scene, int bytes) {
        Flow flow = flow(scene, "/waypoints");
        List<Flow.Entry> published = new ArrayList<>();
        for (int i = 0; i < BURST_BYTES / (bytes + 20); i++) {
            scene.world.after(i * MS, () -> published.add(scene.ledger.publish(flow, flow.source, bytes)));
        }
        return published;
    }

    /** 28 bytes at 100 Hz, for 6 s. */
    private static List<Flow.Entry> commands(Scene scene) {
        Flow flow = flow(scene, "/servo");
        List<Flow.Entry> published = new ArrayList<>();
        for (int i = 0; i < 600; i++) {
            scene.world.after(10 * MS * i, () -> published.add(scene.ledger.publish(flow, flow.source, 28)));
        }
        return published;
    }

    private static List<Flow.Entry> undelivered(List<Flow.Entry> published) {
        assertTrue(published.size() > 10);
        return published.stream().filter(entry -> !entry.delivered).toList();
    }

    private static Flow flow(Scene scene, String topic) {
        return scene.ledger.flows.stream()
                .filter(flow -> flow.topic.equals(topic))
                .findFirst()
                .orElseThrow();
    }
}
