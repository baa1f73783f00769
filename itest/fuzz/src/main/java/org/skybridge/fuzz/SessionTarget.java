package org.skybridge.fuzz;

import static org.skybridge.fuzz.Target.require;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.Store;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.link.store.SavedSession;
import org.skybridge.sim.machine.Wiring;
import org.skybridge.testkit.FakeLink;
import org.skybridge.testkit.FakePeer;
import org.skybridge.testkit.FakeStore;
import org.skybridge.xrce.agent.AgentProtocol;

/**
 * A saved session is set aside or resumed, whatever its record and its numbers; a damaged file is never taken for
 * another session. The script's first frames are the record, the numbers and the damage, and the rest the device's.
 */
final class SessionTarget implements Target {
    private final Path file = Target.scratchFile();

    @Override
    public void accept(byte[] input) throws IOException {
        List<Script.Step> steps = Script.parse(input);
        if (steps.size() < 3) {
            return;
        }
        int[] numbers = new int[Store.NUMBERS];
        for (ByteBuffer in = ByteBuffer.wrap(steps.get(1).frame()); in.remaining() >= 6; ) {
            numbers[in.getChar() % numbers.length] = in.getInt();
        }
        SavedSession saved = new SavedSession(
                "udp-listen:" + Stage.AGENT_AT,
                "127.0.0.1:" + Stage.portOf(0),
                steps.get(0).frame(),
                numbers);
        byte[] bytes = saved.write(file);
        require(saved.isReadFrom(file).orElse(false), "a whole file is not read back");
        ByteBuffer damage = ByteBuffer.wrap(steps.get(2).frame());
        while (damage.remaining() >= 3) {
            bytes[damage.getChar() % bytes.length] ^= damage.get();
        }
        Files.write(file, damage.remaining() == 2 ? Arrays.copyOf(bytes, damage.getChar() % bytes.length) : bytes);
        require(saved.isReadFrom(file).orElse(true), "a damaged file is taken for a session");

        Stage stage = new Stage();
        saved.leaveIn(stage.gateway.sessions, "fc");
        List<Script.Step> frames = new ArrayList<>(
                Script.parse(new Script().with(Script.Link.AGENT).toBytes()));
        frames.addAll(steps.subList(3, steps.size()));
        stage.play(frames);
    }

    @Override
    public List<byte[]> seeds() {
        List<byte[]> seeds = new ArrayList<>();
        for (String capture : ProtocolTarget.XRCE_CAPTURES) {
            List<byte[]> frames = ProtocolTarget.xrceFrames(capture, true);
            int saved = 2 * frames.size() / 3;
            FakeLink link = new FakeLink();
            link.advance(TimeUnit.DAYS.toNanos(1) - link.nowNs());
            Engine agent = new AgentProtocol()
                    .prepare(new LinkSpec("fc", "xrce-agent", List.of(), null, "", Map.of()), Map.of())
                    .apply(link);
            link.endTurn();
            FakePeer device = new FakePeer("127.0.0.1:" + Stage.portOf(0));
            frames.subList(0, saved).forEach(frame -> link.deliver(agent, device, frame));
            agent.close();
            for (FakeStore.FakeSlot slot : link.store.slots) {
                ByteBuffer numbers = ByteBuffer.allocate(6 * Store.NUMBERS);
                IntStream.range(0, Store.NUMBERS)
                        .filter(i -> slot.get(i) != 0)
                        .forEach(i -> numbers.putChar((char) i).putInt(slot.get(i)));
                seeds.add(new Script()
                        .add(Script.Link.AGENT, 0, List.of(slot.record(), Wiring.copy(numbers.flip()), new byte[] {
                            0x32, 0x20, 1
                        }))
                        .add(Script.Link.AGENT, 0, frames.subList(saved, frames.size()))
                        .toBytes());
            }
        }
        return seeds;
    }
}
