package org.skybridge.record;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.Test;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.types.MessageType;
import org.skybridge.record.mcap.McapRepair;
import org.skybridge.testkit.Needs;

/** Against Foxglove's own MCAP library and message decoder. */
public class FoxgloveTest extends RecorderFixture {
    private List<String> foxglove(String... arguments) throws Exception {
        return script(
                Map.of("NODE_PATH", Needs.peer("mcap/node_modules").toString()), "node", "/foxglove.cjs", (Object[])
                        arguments);
    }

    @Test
    public void decodesARecordingThroughItsIndexAndBeforeItIsFinished() throws Exception {
        route("/n", "fc/1");
        command("start", "flight.mcap");
        Publisher numbers = advertise("/n");
        publish(numbers, 0, 1);
        awaitWritten(1);
        clockNs.incrementAndGet();
        MessageType pose = types.find("geometry_msgs/msg/PoseStamped");
        advertise("/pose", pose.name(), Qos.DEFAULT)
                .publish(sample(pose.encode(
                        Map.of("header", Map.of("frame_id", "map"), "pose", Map.of("position", Map.of("z", -2.5))))));
        numbers.publish(sample(new byte[] {0, 0, 1, 0}).stamp(Sample.Encoding.CDR_BE, 0, 0, 0));
        awaitWritten(3);
        List<String> messages = List.of(
                "/n std_msgs/msg/Int32 {'data':0}",
                "/pose geometry_msgs/msg/PoseStamped {'header':{'stamp':{'sec':0,'nanosec':0},'frame_id':'map'},"
                        + "'pose':{'position':{'x':0,'y':0,'z':-2.5},'orientation':{'x':0,'y':0,'z':0,'w':1}}}",
                "/n std_msgs/msg/Int32 {'data':256}");
        messages = messages.stream().map(line -> line.replace('\'', '"')).toList();
        assertEquals(messages, foxglove("streamed", file.toString()));
        command("stop");
        List<String> indexed = foxglove("indexed", file.toString());
        assertEquals(List.of("ros2 3", "skybridge.to_device /n", "skybridge.missed"), indexed.subList(0, 3));
        assertEquals(Set.copyOf(messages), Set.copyOf(indexed.subList(3, indexed.size())));
    }

    @Test
    public void agreesWithTheExportOnEveryTypeOfPx4() throws Exception {
        types.load(List.of(Needs.shared("data/px4_msgs/1.17")));
        List<MessageType> px4 = types.all().stream()
                .filter(type -> type.name().startsWith("px4_msgs/msg/"))
                .toList();
        command("start", "flight.mcap");
        Random random = new Random(1);
        for (MessageType type : px4) {
            byte[] body = type.encode(Map.of());
            if (type.fixedSize() > 0) {
                random.nextBytes(body);
            }
            advertise("/" + type.name(), type.name(), Qos.DEFAULT).publish(sample(body));
        }
        command("stop");
        assertEquals(
                List.of("wrote 235 samples to " + path("all.jsonl")),
                bag("export", file, "-o", path("all.jsonl")).lines());
        List<String> lines =
                foxglove("compare", file.toString(), path("all.jsonl").toString());
        assertTrue(lines.toString(), lines.get(lines.size() - 1).matches("\\d{4,} values"));
    }

    @Test
    public void opensAnEmptyRecording() throws Exception {
        command("start", "flight.mcap");
        command("stop");
        assertEquals(List.of("ros2 0", "skybridge.missed"), foxglove("indexed", file.toString()));
    }

    @Test
    public void readsAFileThatWasIndexedAfterAKill() throws Exception {
        command("start", "flight.mcap");
        publish(advertise("/n"), 0, 2);
        awaitWritten(2);
        Path cut = Files.write(path("cut.mcap"), Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) - 5));
        assertTrue(McapRepair.repair(cut));
        assertEquals(
                List.of("ros2 2", "/n " + INT32 + " {\"data\":0}", "/n " + INT32 + " {\"data\":1}"),
                foxglove("indexed", cut.toString()));
    }

    @Test
    public void replaysWhatItsWriterMakes() throws Exception {
        for (String form : List.of("chunked", "plain", "zstd", "lz4", "bare")) {
            foxglove("write", file.toString(), form);
            Played played = replay(file);
            assertEquals(played.text(), 10, played.samples().size());
            assertEquals(List.of("/flag 00", "/flag 01"), played.samples().subList(0, 2));
            assertEquals(new Qos(false, true, 3), played.topics().get(0).spec().qos());
        }
    }
}
