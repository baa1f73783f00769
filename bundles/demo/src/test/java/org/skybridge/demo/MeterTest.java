package org.skybridge.demo;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.skybridge.api.topic.Sample;
import org.skybridge.testkit.Allocation;

public class MeterTest {
    private long nowNs;
    private final Meter meter = new Meter(() -> nowNs);
    private final Vehicle vehicle = new Vehicle(1_000_000_000);
    private final Sample arrived = new Sample();

    private void tick(boolean arrives) {
        nowNs += Vehicle.TICK_NS;
        vehicle.advance();
        Sample sent = vehicle.report(VehicleTopic.IMU);
        if (arrives) {
            meter.count(VehicleTopic.IMU, arrived.copy(sent.buffer(), sent.offset(), sent.length()));
        }
    }

    @Test
    public void measuresLossAndTheLongestGap() {
        List.of(true, true, false, false, true, false, true).forEach(this::tick);
        assertEquals(new Meter.Reading(35_000_000, Map.of(VehicleTopic.IMU, 4L), 15_000_000, 3), meter.take());
        tick(true);
        assertEquals(new Meter.Reading(5_000_000, Map.of(VehicleTopic.IMU, 1L), 5_000_000, 0), meter.take());
    }

    @Test
    public void silenceIsAGap() {
        List.of(true, false, false, false).forEach(this::tick);
        assertEquals(15_000_000, meter.take().longestGapNs());
        assertFalse(meter.heardSince(Vehicle.TICK_NS + 1));
    }

    @Test
    public void aSampleIsMadeAndMeasuredWithoutAllocation() {
        assertEquals(0, Allocation.bytesPerRun(10_000, () -> tick(true)));
    }
}
