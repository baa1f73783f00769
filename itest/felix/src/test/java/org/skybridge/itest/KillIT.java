package org.skybridge.itest;

import static org.junit.Assert.assertEquals;

import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.junit.Test;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsPeer.Endpoint;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Loopback;

/** SIGKILL at random moments, of starts and of service, under a device that never connects again. */
public class KillIT extends WithRealDevice {
    @Test
    public void theSessionCarriesOnWithNoRepeatAndNoDisorder() throws Exception {
        long seed = Long.getLong("skybridge.seed", System.nanoTime());
        Random random = new Random(seed);
        int port = Loopback.freeUdpPort();
        // On a loaded machine two starts can outlast the default timeout.
        String yaml = Changes.yaml("udp-listen://:" + port, domain, false)
                .replace("xrce-agent,", "xrce-agent, session_timeout: never,");
        long startNs = System.nanoTime();
        Gateway gateway = rig.own(Gateway.run(folder(), yaml));
        long startTookNs = System.nanoTime() - startNs;
        Map<String, String> state = Map.of("SKYBRIDGE_STATE", gateway.state().toString());

        XrceDevice device = rig.own(XrceDevice.onUdp(rig.threads, port)).connect(1);
        DdsPeer ros = rig.own(DdsPeer.start(DdsVendor.CYCLONE, domain));
        Endpoint reader = ros.reader("/fmu/out/status", Flow.TYPE, DdsPeer.Policy.RELIABLE);
        List<byte[]> commands = device.reader("/fmu/in/command", Flow.TYPE, false);
        Predicate<byte[]> up = device.writer("/fmu/out/status", Flow.TYPE, true);
        Endpoint down = ros.writer("/fmu/in/command", Flow.TYPE, DdsPeer.Policy.BEST_EFFORT);
        AtomicInteger number = new AtomicInteger();
        rig.threads.every("samples", 5, () -> {
            byte[] sample = Flow.sample(number.incrementAndGet());
            // A full reliable stream refuses it, which leaves a gap like any other.
            boolean unused = up.test(sample);
            down.write(sample);
        });

        int rounds = LONG ? 10 : 1;
        for (int round = 0; ; round++) {
            int upGoal = reader.sampleCount() + 50 + random.nextInt(50);
            int downGoal = commands.size() + 50;
            rig.threads.await(
                    "samples in round " + round + " of seed " + seed + ", which began with:\n" + gateway.log(),
                    () -> reader.sampleCount() >= upGoal && commands.size() >= downGoal);
            assertEquals(List.of(), gateway.errors());
            if (round == rounds) {
                break;
            }
            gateway.launched().close();
            Launched starting = rig.own(Launched.skybridge(folder(), state, "run", "gateway.yaml"));
            LockSupport.parkNanos(random.nextLong(startTookNs));
            starting.close();
            gateway = rig.own(Gateway.run(folder(), Files.readString(gateway.file())));
        }
        for (List<byte[]> samples : List.of(reader.samples(), commands)) {
            List<Integer> numbers = Flow.numbers(samples);
            assertEquals("seed " + seed, List.copyOf(new TreeSet<>(numbers)), numbers);
        }
    }
}
