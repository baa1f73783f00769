package org.skybridge.internal.support;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;

import org.junit.Test;
import org.skybridge.api.loop.Buffers;
import org.skybridge.internal.support.EndpointQuota.Limit;

public class EndpointQuotaTest {
    private long spare = 1000;
    private final Buffers budget = new Buffers() {
        @Override
        public boolean charge(long bytes) {
            boolean fits = bytes <= spare;
            spare -= fits ? bytes : 0;
            return fits;
        }

        @Override
        public void refund(long bytes) {
            spare += bytes;
        }

        @Override
        public long spareBytes() {
            return spare;
        }
    };
    private final EndpointQuota quota = new EndpointQuota(budget, 3, 2);

    @Test
    public void aRefusalNamesItsLimitAndCountsNothing() {
        assertEquals(Limit.MEMORY, quota.take(1, 9, 1001));
        assertEquals(Limit.ENDPOINTS, quota.take(4, 8, 10));
        assertNull(quota.take(1, 0, 10));
        assertNull(quota.take(1, 1, 10));
        assertEquals(Limit.DOMAINS, quota.take(1, 2, 10));
        assertNull(quota.take(1, 1, 10));
        assertEquals(Limit.ENDPOINTS, quota.take(1, 1, 10));
        assertEquals(970, spare);
    }

    @Test
    public void endpointsAndMemoryComeBackButDomainsDoNot() {
        assertNull(quota.take(1, 0, 100));
        assertNull(quota.take(2, 1, 200));
        quota.release(2, 200);
        assertEquals(Limit.DOMAINS, quota.take(1, 2, 10));
        assertNull(quota.take(2, 0, 900));
        quota.close();
        assertEquals(1000, spare);
    }
}
