package org.skybridge.web.viewer;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.Test;
import org.skybridge.api.health.Finding;
import org.skybridge.api.registry.Publisher;
import org.skybridge.web.page.PageSession;

public class PageSessionTest {
    private final SessionRig rig = new SessionRig(PageSession::new);

    private void publish(Publisher publisher, String type, Map<String, ?> value) {
        rig.publish(publisher, rig.types.find(type).encode(value));
    }

    @Test
    public void plotsGetEverySampleAndValuesOnlyTheNewest() {
        String type = "sensor_msgs/msg/BatteryState";
        rig.send(
                "{'watch':[{'topic':'/a','fields':[]},"
                        + "{'topic':'/a','fields':['header.stamp.sec','cell_voltage[1]','cell_voltage[9]','present','location','no[','x.y']}]}");
        Publisher publisher = rig.advertise("a", 0, "/a", type);
        rig.tick();
        for (int i = 0; i < 20; i++) {
            publish(
                    publisher,
                    type,
                    Map.of(
                            "header",
                            Map.of("stamp", Map.of("sec", i)),
                            "cell_voltage",
                            List.of(1, 3.5),
                            "present",
                            true));
            rig.tick();
        }
        assertEquals(20, rig.textsWith("'op':'point'"));
        for (String part :
                List.of("'cell_voltage[1]':3.5", "'cell_voltage[9]':null", "'present':1", "'location':null")) {
            assertEquals(part, 20, rig.textsWith(part));
        }
        assertEquals(1, rig.textsWith("'header.stamp.sec':19"));
        assertEquals(5, rig.textsWith("['cell_voltage[1]',3.5,true]"));
        assertEquals(0, rig.feeds.tooSlow());
    }

    @Test
    public void longArraysAndTextsAreCutShortAndSaySo() {
        String type = "sensor_msgs/msg/BatteryState";
        publish(
                rig.advertise("a", 0, "/a", type),
                type,
                Map.of("cell_voltage", Collections.nCopies(100_000, 1), "location", "x".repeat(100_000)));
        rig.tick();
        rig.send("{'watch':[{'topic':'/a','fields':[]}]}");
        rig.tick();
        assertEquals(1, rig.textsWith("100000 items in all"));
        assertTrue(rig.texts.stream().allMatch(text -> text.length() < 5000));
    }

    @Test
    public void manyFindingsOfOneKindHideNoOtherAndCostFewBytes() {
        rig.findings = IntStream.rangeClosed(0, 650)
                .mapToObj(n -> new Finding("fc", n < 650 ? "common" : "rare", "/topic" + n, "a problem", "some advice"))
                .toList();
        rig.tick();
        assertEquals(1, rig.textsWith("'count':650"));
        assertEquals(1, rig.textsWith("'code':'rare'"));
        assertTrue(rig.texts.stream().allMatch(text -> text.length() < 1000));
    }

    @Test
    public void aSampleWithNoDefinitionShowsItsBytesAndWhy() {
        rig.publish(rig.advertise("a", 0, "/a", "p/msg/T"), 0x0A0B0C0D);
        rig.tick();
        rig.send("{'watch':[{'topic':'/a','fields':[]}]}");
        rig.tick();
        assertEquals(1, rig.textsWith("['4 bytes','0d 0c 0b 0a',false]"));
        assertEquals(1, rig.textsWith("no definition of p/msg/T"));
    }
}
