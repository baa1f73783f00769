package org.skybridge.record;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.skybridge.api.topic.Qos;
import org.skybridge.fuzz.Target;
import org.skybridge.record.bag.Bag;
import org.skybridge.record.export.BagCommand;
import org.skybridge.record.export.Console;
import org.skybridge.record.mcap.Mcap;
import org.skybridge.record.mcap.QosProfiles;
import org.skybridge.record.mcap.RecordBuilder;
import org.skybridge.record.replay.Player;
import org.skybridge.registry.TopicRegistry;
import org.skybridge.sim.machine.Wiring;
import org.skybridge.testkit.FakeBuffers;
import org.skybridge.types.TypeLibrary;

/** A file is refused with a reason, or is exported, and played into a registry as {@code skybridge replay} does. */
public final class McapTarget implements Target, Player.Pace {
    private final Path file = Target.scratchFile();
    private final TypeLibrary types = new TypeLibrary("");

    @Override
    public void accept(byte[] input) throws IOException, InterruptedException {
        Files.write(file, input);
        PrintStream nowhere = new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8);
        new BagCommand(types, file.getParent(), new Console(nowhere, nowhere)).run(List.of("export", file.toString()));
        Player player = new Player(
                new TopicRegistry(new FakeBuffers(), () -> 1),
                types,
                topic -> false,
                this,
                notice -> Target.require(
                        notice.chars().noneMatch(Character::isISOControl), "a notice has a control character"));
        try (Bag bag = Bag.open(List.of(file), file.getParent())) {
            Target.require(bag.durationNs() >= 0, "the duration is negative");
            player.advertise(bag.channels());
            bag.read(Set.copyOf(bag.channels()), 0, Long.MAX_VALUE, player);
        } catch (IOException e) {
            Target.require(!e.getMessage().isEmpty(), "a refusal has no reason");
        } finally {
            player.close();
        }
    }

    @Override
    public List<byte[]> seeds() {
        RecordBuilder records = new RecordBuilder()
                .begin(Mcap.SCHEMA)
                .u16(1)
                .text("std_msgs/msg/Int32")
                .text("ros2msg")
                .text("int32 data")
                .end();
        records.begin(Mcap.METADATA)
                .text(Mcap.TO_DEVICE)
                .map(Map.of("/t2", "fc"))
                .end();
        for (int id = 1; id <= 2; id++) {
            String qos = id == 1
                    ? QosProfiles.format(Qos.DEFAULT)
                    : "- &a {depth: !!int 0x5, durability: transient_local}\n- *a";
            records.begin(Mcap.CHANNEL)
                    .u16(id)
                    .u16(1)
                    .text("/t" + id)
                    .text(Mcap.CDR)
                    .map(Map.of(QosProfiles.KEY, qos))
                    .end();
            records.begin(Mcap.MESSAGE)
                    .u16(id)
                    .u32(id)
                    .u64(id)
                    .u64(id)
                    .u32(0x100)
                    .u32(42)
                    .end();
        }
        // A check sum of 0 is none, which lets changes to the records through.
        RecordBuilder chunk = new RecordBuilder()
                .begin(Mcap.CHUNK)
                .u64(1)
                .u64(2)
                .u64(records.size())
                .u32(0)
                .text("")
                .u64(records.size())
                .append(records)
                .end();
        Stream<byte[]> files = Stream.of(records, chunk)
                .map(body -> Wiring.copy(new RecordBuilder()
                        .u64(Mcap.MAGIC)
                        .append(body)
                        .begin(Mcap.FOOTER)
                        .end()
                        .view()));
        return Stream.concat(files, Stream.of(px4Log())).toList();
    }

    private static byte[] px4Log() {
        StringBuilder log = new StringBuilder("ULog\1\0225\1" + "\0".repeat(8));
        for (String record : List.of(
                "Ft:uint64_t timestamp;p[2] a;",
                "Fp:char[2] c;float f;",
                "A\0\0\0t",
                "D" + "\0".repeat(22),
                "L6" + "\0".repeat(8) + "text")) {
            log.append((char) (record.length() - 1)).append('\0').append(record);
        }
        return log.toString().getBytes(StandardCharsets.ISO_8859_1);
    }

    @Override
    public void reach(long offsetNs) {}

    @Override
    public void letLoopCatchUp() {}
}
