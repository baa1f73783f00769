package org.skybridge.internal.support;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import java.util.List;
import org.junit.Test;
import org.skybridge.api.RefusedException;

public class QuantitiesTest {
    @Test
    public void aWholeNumberIsDecimalOrHexadecimalAndWithinItsRange() {
        assertEquals(10, Quantities.wholeNumber("key", " 010 ", 1, 10));
        assertEquals(0xFFFF_FFFFL, Quantities.wholeNumber("key", "0xffffFFFF", 1, 0xFFFF_FFFFL));
        for (String bad : List.of("", "0", "11", "-1", "1.0", "0x", "99999999999999999999")) {
            assertEquals(
                    "key is a whole number from 1 to 10, not '" + bad + "'",
                    assertThrows(RefusedException.class, () -> Quantities.wholeNumber("key", bad, 1, 10))
                            .getMessage());
        }
    }

    @Test
    public void aTimeHasAUnitAndLastsFromAMillisecondToADay() {
        assertEquals(1_000_000, Quantities.durationNs("lease", "1ms"));
        assertEquals(500_000_000, Quantities.durationNs("lease", ".5 S"));
        assertEquals(86_400_000_000_000L, Quantities.durationNs("lease", "1440min"));
        for (String bad : List.of("", "500", "s", ".s", "0s", "-1s", "0.9ms", "1441min", "1h")) {
            assertThrows(bad, RefusedException.class, () -> Quantities.durationNs("lease", bad));
        }
    }
}
