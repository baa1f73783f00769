package org.skybridge.demo;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import org.junit.Test;
import org.skybridge.api.topic.Sample;

public class VehicleTest {
    private final Vehicle vehicle = new Vehicle(7_000_000_000L);

    private static Sample twist(ByteOrder order, double... values) {
        ByteBuffer bytes = ByteBuffer.allocate(values.length * Double.BYTES).order(order);
        bytes.asDoubleBuffer().put(values);
        Sample.Encoding encoding = order.equals(ByteOrder.BIG_ENDIAN) ? Sample.Encoding.CDR_BE : Sample.Encoding.CDR_LE;
        return new Sample().copy(bytes, 0, bytes.capacity()).stamp(encoding, 0, 0, 0);
    }

    private ByteBuffer report(VehicleTopic feed) {
        return ByteBuffer.wrap(vehicle.report(feed).toBytes()).order(ByteOrder.LITTLE_ENDIAN);
    }

    private void flyOneSecond() {
        for (int i = 0; i < Vehicle.TICKS_PER_SECOND; i++) {
            vehicle.advance();
        }
    }

    @Test
    public void itsPoseFollowsATwistInEitherByteOrder() {
        assertTrue(vehicle.obey(twist(ByteOrder.LITTLE_ENDIAN, 2, 0, 1, 0, 0, 0)));
        flyOneSecond();
        assertTrue(vehicle.obey(twist(ByteOrder.BIG_ENDIAN, 0, 3, 0, 0, 0, 0)));
        flyOneSecond();
        ByteBuffer pose = report(VehicleTopic.POSE);
        assertEquals(
                "0900000000000000040000006d617000",
                HexFormat.of().formatHex(vehicle.report(VehicleTopic.POSE).toBytes(), 0, 16));
        double[] values = new double[7];
        pose.position(16).asDoubleBuffer().get(values);
        assertArrayEquals(new double[] {2, 3, 11, 0, 0, 0, 1}, values, 1e-9);
        assertEquals(72, pose.limit());
    }

    @Test
    public void ignoresWhatIsNoTwist() {
        assertFalse(vehicle.obey(twist(ByteOrder.LITTLE_ENDIAN, 1, 1, 1)));
        assertFalse(vehicle.obey(twist(ByteOrder.LITTLE_ENDIAN, 1, 0, 0, 0, 0, Double.NaN)));
        flyOneSecond();
        assertEquals("hovering at 0.0, 0.0, 10.0 m", vehicle.describe());
    }

    @Test
    public void fieldsLieWhereTheirDefinitionsPutThem() {
        ByteBuffer imu = report(VehicleTopic.IMU);
        assertEquals(24 + 37 * 8, imu.limit());
        assertEquals(1, imu.getDouble(24 + 3 * 8), 0);
        assertEquals(9.81, imu.getDouble(24 + 27 * 8), 0.01);
        ByteBuffer battery = report(VehicleTopic.BATTERY);
        assertEquals(16.8, battery.getFloat(24), 0.01);
        assertEquals(1, battery.getFloat(48), 0);
        assertEquals(
                "0201030104000000",
                HexFormat.of().formatHex(vehicle.report(VehicleTopic.BATTERY).toBytes(), 52, 60));
        assertEquals(97, battery.limit());
        assertEquals(
                "09000000686f766572696e6700",
                HexFormat.of().formatHex(vehicle.report(VehicleTopic.STATUS).toBytes()));
    }
}
