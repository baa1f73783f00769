package org.skybridge.api.topic;

import static org.junit.Assert.assertEquals;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.Test;

public class RosNamesTest {
    @Test
    public void convertsRosNames() {
        assertEquals("/fmu/out/a", RosNames.topicFromDds("rt/fmu/out/a"));
        assertEquals("rt/fmu/out/a", RosNames.topicToDds("/fmu/out/a"));
        assertEquals("pkg/srv/T_Request", RosNames.typeFromDds("pkg::srv::dds_::T_Request_"));
        assertEquals("pkg::msg::dds_::T_", RosNames.typeToDds("pkg/msg/T"));
    }

    @Test
    public void leavesOtherNamesAlone() {
        assertEquals("HelloWorld", RosNames.topicFromDds("HelloWorld"));
        assertEquals("rq/addRequest", RosNames.topicToDds("rq/addRequest"));
        assertEquals("a::b::C", RosNames.typeFromDds("a::b::C"));
        assertEquals("a::b::C", RosNames.typeToDds("a::b::C"));
    }

    @Test
    public void everyDdsNameSurvivesTheRoundTrip() {
        long seed = new Random().nextLong();
        Random random = new Random(seed);
        List<String> pieces = List.of("rt", "/", "dds:", "a", "rq/", "rt/");
        for (int i = 0; i < 5000; i++) {
            String name = random.ints(1 + random.nextInt(4), 0, pieces.size())
                    .mapToObj(pieces::get)
                    .collect(Collectors.joining());
            String neutral = RosNames.topicFromDds(name);
            assertEquals("seed " + seed, name, RosNames.topicToDds(neutral));
            assertEquals("seed " + seed + ": " + name, name.startsWith("rt/"), neutral.startsWith("/"));
        }
    }
}
