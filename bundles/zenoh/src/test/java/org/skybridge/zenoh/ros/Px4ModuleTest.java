package org.skybridge.zenoh.ros;

import static org.junit.Assert.assertEquals;
import static org.skybridge.zenoh.Rig.HASH;
import static org.skybridge.zenoh.Rig.rosKey;

import java.util.Arrays;
import java.util.List;
import org.junit.Test;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.testkit.FakeExchange;
import org.skybridge.zenoh.Rig;
import org.skybridge.zenoh.ScriptedPeer;

/** PX4's Zenoh module, as it was seen to behave. */
public class Px4ModuleTest {
    private static final String NAME = "/fmu/out/vehicle_status";
    private static final String KEY = rosKey(NAME, HASH);
    private static final String TOKEN =
            "@ros2_lv/0/ab/0/11/MP/%/%/px4_aabbcc/%fmu%out%vehicle_status/std_msgs::msg::dds_::String_/" + HASH
                    + "/::,7:,:,:,,";
    private static final Topic OFFERED = Rig.rosTopic(NAME, HASH, new Qos(false, true, 1));

    private final Rig rig = new Rig();
    private final ScriptedPeer px4 = rig.pico();

    @Test
    public void itsOutputsAreOfferedAsOverXrce() {
        px4.publisher(1, KEY);
        assertEquals(List.of(OFFERED), rig.link.exchange.offers);
        px4.declare(ScriptedPeer.TOKEN, 1, TOKEN);
        assertEquals(List.of(OFFERED), rig.link.exchange.offers);
    }

    @Test
    public void itsPaddingIsCutOnlyByADefinitionWithItsHash() {
        FakeExchange.FakeInlet inlet = rig.tap(OFFERED);
        byte[] padded = Arrays.copyOf(new byte[] {0, 1}, 4 + 80 + 24);
        px4.put(KEY, padded);
        assertEquals(List.of("padded_samples"), rig.link.health.codes());
        inlet.sampleBytes = 79;
        px4.put(KEY, padded);
        assertEquals(List.of(), rig.link.health.codes());
        px4.put(rosKey(NAME, "TypeHashNotSupported"), padded);
        assertEquals(
                List.of(104, 79, 104),
                inlet.samples.stream().map(Sample::length).toList());
    }

    @Test
    public void aTokenAloneSwitchesItsPublisherOnAfterAReconnection() {
        px4.declare(ScriptedPeer.TOKEN, 1, TOKEN);
        rig.tap(OFFERED);
        px4.expect("sub " + KEY);
    }

    @Test
    public void historyIsAnnouncedAndNeverPushed() {
        String key = rosKey("/fmu/in/vehicle_command", HASH);
        px4.subscribe(key);
        ScriptedPeer node = rig.rust().subscribe(key);
        Outlet outlet = rig.outlet(Rig.rosTopic("/fmu/in/vehicle_command", HASH, new Qos(true, true, 1)));
        node.interest(0x59, 1, 0x39, key + "/@adv/pub/**");
        Sample waited = rig.sample((byte) 'w');
        outlet.offerHistory(rig.sample((byte) 'h'));
        assertEquals(
                List.of("untoken", "token"),
                node.take().stream().map(line -> line.split(" ", -1)[0]).toList());
        assertEquals(
                'h',
                node.query(1, key + "/@adv/**", 1, "_anyke").takePuts().get(0).value()[4]);
        rig.link.advance(Rig.SECOND);
        outlet.offer(waited, Long.MAX_VALUE);
        rig.write(outlet, (byte) 'n');
        px4.expect(key + " \0\1\0\0n");
    }
}
