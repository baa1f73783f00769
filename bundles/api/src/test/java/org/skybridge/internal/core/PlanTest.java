package org.skybridge.internal.core;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.skybridge.api.RefusedException;

public class PlanTest {
    @Test
    public void theDomainIsRosDomainIdOrZero() {
        assertEquals(0, Plan.domainIn(Map.of()));
        assertEquals(0, Plan.domainIn(Map.of("ROS_DOMAIN_ID", "")));
        assertEquals(232, Plan.domainIn(Map.of("ROS_DOMAIN_ID", " 232\r")));
        for (String bad : List.of("233", "-1", "one", "1.0", "99999999999", "010")) {
            assertThrows(bad, RefusedException.class, () -> Plan.domainIn(Map.of("ROS_DOMAIN_ID", bad)));
        }
    }
}
