package org.skybridge.zenoh.fleet;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.skybridge.zenoh.Rig.HASH;
import static org.skybridge.zenoh.Rig.rosKey;

import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.zenoh.Rig;
import org.skybridge.zenoh.ScriptedPeer;
import org.skybridge.zenoh.ZenohRouterProtocol;

public class AllowedNamesTest {
    private static final String OWN = rosKey("/uav1/cmd", HASH);
    private static final String OTHERS = rosKey("/uav2/cmd", HASH);

    private final Rig rig = new Rig(new ZenohRouterProtocol(), Map.of("allow", "/{name}/**;uav*=/weather;console=**"));
    private int sessions;
    private final ScriptedPeer console = holderOf("console").subscribe("**");

    private ScriptedPeer holderOf(String certificate) {
        ScriptedPeer peer = rig.unopened();
        peer.peer.identity = certificate;
        return peer.openAsRust(++sessions);
    }

    @Test
    public void aVehicleWritesOnlyItsOwnNames() {
        ScriptedPeer uav1 = holderOf("uav1");
        for (String key : List.of(
                OTHERS, "0/*/cmd/**", "**", "uav2/uav1/cmd", rosKey("/uav10/cmd", HASH), rosKey("/weather/x", HASH))) {
            uav1.put(key, "no");
        }
        uav1.put(OWN, "yes").put(rosKey("/weather", HASH), "yes");
        console.expect(OWN + " yes", rosKey("/weather", HASH) + " yes");
        assertEquals(6, rig.dropped("not_allowed"));
        assertEquals(List.of("not_allowed"), rig.link.health.codes());
    }

    @Test
    public void itNeitherReadsCallsServesNorClaimsAnothers() {
        holderOf("uav2").declareComplete(1, OTHERS);
        console.interest(0x59, 1, 0x39, "@skybridge_vehicle/**");
        ScriptedPeer uav1 = holderOf("uav1").subscribe(OTHERS).subscribe("**").subscribe(OWN);
        uav1.declare(ScriptedPeer.TOKEN, 1, "@skybridge_vehicle/0%uav2%fmu/9/1");
        uav1.declare(ScriptedPeer.TOKEN, 2, "@skybridge_vehicle/0%uav1%fmu/9/1");
        uav1.declare(
                ScriptedPeer.TOKEN,
                3,
                "@ros2_lv/0/1/0/3/SS/%/%/n/%uav2%arm/a::srv::dds_::B_/" + HASH + "/::,10:,:,:,,");
        uav1.query(1, OTHERS, 1, "").expect("end 1");
        console.put(OTHERS, "no").put(OWN, "yes").expect("token @skybridge_vehicle/0%uav1%fmu/9/1");
        uav1.expect(OWN + " yes");
        assertEquals(List.of(), rig.link.exchange.servers);
    }

    @Test
    public void aVehicleIsToldOnlyOfItsOwnNames() {
        String endpoint = "@ros2_lv/0/1/0/3/MS/%%/%%%1$s/n/%%%1$s%%cmd/a::msg::dds_::B_/" + HASH + "/::,10:,:,:,,";
        List<String> forms = List.of(
                endpoint,
                "@ros2_lv/0/1/0/0/NN/%%/%%%s/n",
                "@skybridge_vehicle/0%%%s%%fmu/9/1",
                "0/%s/cmd/a/" + HASH + "/@adv/pub/1/uhlc/_");
        ScriptedPeer early = holderOf("uav1");
        early.send(out -> out.u8(0x79).u8(1).u8(0x0e)).take();
        int id = 0;
        for (String name : List.of("uav1", "uav2")) {
            console.subscribe("0/" + name + "/cmd/a/*").subscribe(name + "/plain");
            console.subscribe("uav2/**").subscribe("uav2/uav1/plain").subscribe("uav2$*/**");
            for (String form : forms) {
                console.declare(ScriptedPeer.TOKEN, ++id, String.format(form, name));
            }
        }
        ScriptedPeer late = holderOf("uav1").send(out -> out.u8(0x39).u8(1).u8(0x0e));
        for (List<String> told : List.of(early.take(), late.take())) {
            assertEquals(
                    told.toString(),
                    5,
                    told.stream().filter(line -> line.contains("uav1")).count());
            assertEquals(
                    List.of(),
                    told.stream().filter(line -> line.contains("uav2")).toList());
        }
        rig.engine.onPeerLost(console.peer);
        assertEquals(
                List.of(),
                early.take().stream().filter(line -> line.contains("uav2")).toList());
    }

    @Test
    public void aVehicleStillPublishesForASubscriberWithWildcards() {
        holderOf("uav1").publisher(1, OWN).expect("sub " + OWN + " for 1", "final for 1");
    }

    @Test
    public void noCertificateOrAnOddNameOpensNothing() {
        for (String certificate : List.of("", "*", "**", "uav1/cmd")) {
            holderOf(certificate).put(OWN, "no");
        }
        console.expect();
    }

    @Test
    public void aNumberForANameOpensItsPlainKeysAndNoRosDomain() {
        Rig numbered = new Rig(new ZenohRouterProtocol(), Map.of("allow", "{name}/**;/{name}/**;console=**"));
        ScriptedPeer reader = numbered.unopened();
        reader.peer.identity = "console";
        reader.openAsRust(1).subscribe("**");
        ScriptedPeer zero = numbered.unopened();
        zero.peer.identity = "0";
        zero.openAsRust(2)
                .subscribe("0/**")
                .subscribe("0/uav2/cmd/*/*")
                .subscribe("0/uav2/cmd/*/RIHS$*")
                .subscribe("0/led");

        zero.put(OTHERS, "no").put("0/*/cmd/**", "no").put("0/temperature", "yes");
        zero.declare(ScriptedPeer.TOKEN, 1, "@skybridge_vehicle/0%uav2%fmu/9/1");
        reader.expect("0/temperature yes");
        reader.put(OTHERS, "no").put("0/led", "yes");

        zero.expect("0/led yes");
        reader.interest(0x39, 1, 0x39, "@skybridge_vehicle/**").expect("final for 1");
    }

    @Test
    public void aNumberForANameIsToldOfWildcardSubscribersToItsPlainKeys() {
        Rig numbered = new Rig(new ZenohRouterProtocol(), Map.of("allow", "{name}/**;console=**"));
        ScriptedPeer reader = numbered.unopened();
        reader.peer.identity = "console";
        reader.openAsRust(1).subscribe("7/sensors/imu/*").subscribe(rosKey("/uav2/cmd", "*"));
        ScriptedPeer seven = numbered.unopened();
        seven.peer.identity = "7";
        seven.openAsPico(2).publisher(1, "7/sensors/imu/x").expect("sub 7/sensors/imu/x for 1", "final for 1");
        ScriptedPeer zero = numbered.unopened();
        zero.peer.identity = "0";
        zero.openAsRust(3)
                .send(out -> out.u8(0x39).u8(1).u8(0x0e))
                .take()
                .forEach(line -> assertFalse(line, line.contains("uav2")));
    }

    @Test
    public void anotherCertificateCannotEndASessionByTakingItsIdentity() {
        sessions = 0;
        holderOf("uav1");
        console.expect();
    }

    @Test
    public void aMistypedEntryIsRefused() {
        for (String entry :
                List.of("", "/{nam}/**", "console=", "=**", "/a/** /b/**", "/a/**,/b", "/a**", "/a;", "/a#")) {
            assertThrows(entry, RefusedException.class, () -> new ZenohRouterProtocol().checkOption("allow", entry));
        }
    }
}
