package org.skybridge.api.route;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class ExpiryTest {
    @Test
    public void ageCountsFromTheGivenTimeEvenBeforeTheClocksStart() {
        assertEquals(700, Expiry.of(200, 500));
        assertEquals(300, Expiry.of(-200, 500));
    }

    @Test
    public void theLongestAgeDoesNotWrapIntoThePast() {
        assertEquals(Expiry.NEVER, Expiry.of(200, Long.MAX_VALUE));
    }
}
