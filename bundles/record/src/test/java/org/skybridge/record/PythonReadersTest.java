package org.skybridge.record;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.testkit.Needs;

/** Against rosbags, which reads and writes ROS 2 bags without ROS, and PX4's pyulog. */
public class PythonReadersTest extends RecorderFixture {
    private List<String> python(Object... arguments) throws Exception {
        Path python = Needs.peer("rosbags/bin/python3");
        return script(
                Map.of("PYTHONPATH", Needs.peer("python").toString(), "PYTHONDONTWRITEBYTECODE", "1"),
                python,
                "/bags.py",
                arguments);
    }

    @Test
    public void itsBagsAreReadInEachStorageAndCompression() throws Exception {
        for (String form : List.of("SQLITE3 NONE", "SQLITE3 FILE", "SQLITE3 MESSAGE", "MCAP STORAGE", "MCAP FILE")) {
            Path bag = path(form.replace(' ', '_'));
            python("write", bag, form.split(" ", -1)[0], form.split(" ", -1)[1]);
            assertTrue(form, bag("info", bag).lines().contains("Samples:   300"));
            List<String> lines = bag("export", bag).lines();
            assertEquals(form, 301, lines.size());
            assertEquals("1700000000.000299000,299" + "x".repeat(997), lines.get(300));
            assertEquals(form, 300, replay(bag).samples().size());
        }
    }

    @Test
    public void itReadsARecordingWithOpaqueSamplesAndNamesThatRosForbids() throws Exception {
        command("start", "flight.mcap");
        publish(advertise("/7/a-b"), 5, 6);
        clockNs.incrementAndGet();
        advertise("demo/raw", "", Qos.DEFAULT)
                .publish(sample(new byte[] {9, 8}).stamp(Sample.Encoding.OPAQUE, 0, 0, 0));
        command("stop");
        assertEquals(
                List.of("/_7/a_b std_msgs/msg/Int32 RELIABLE 5", "demo/raw skybridge/msg/Bytes RELIABLE [9 8]"),
                python("read", file));
        assertEquals(List.of("/7/a-b 05000000", "demo/raw 020000000908"), samplesIn(file));
    }

    @Test
    public void pyulogAgreesWithEveryValueOfARealFlight() throws Exception {
        Path log = Needs.shared("data/ulog/sample_log_small.ulg");
        assertEquals(1, bag("export", log, "-o", path("csv")).lines().size());
        assertTrue(python("compare", log, path("csv")).get(0).startsWith("70 topics, "));
    }
}
