package org.skybridge.demo;

import static org.junit.Assert.assertEquals;

import java.util.List;
import java.util.OptionalInt;
import org.junit.Test;

public class DemoTest {
    @Test
    public void takesOnlyAPositiveNumberOfSeconds() {
        assertEquals(OptionalInt.of(Integer.MAX_VALUE), Demo.seconds(List.of()));
        assertEquals(OptionalInt.of(12), Demo.seconds(List.of("--seconds", "12")));
        assertEquals(OptionalInt.of(3), Demo.seconds(List.of("--seconds=3")));
        for (String bad :
                List.of("--seconds", "--seconds 0", "--seconds -1", "--seconds 99999999999", "5", "--secs 5")) {
            assertEquals(bad, OptionalInt.empty(), Demo.seconds(List.of(bad.split(" "))));
        }
    }
}
