package org.skybridge.itest;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.junit.Test;
import org.osgi.framework.wiring.BundleWiring;
import org.skybridge.api.call.Service;
import org.skybridge.itest.Callers.Caller;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsPeer.Endpoint;
import org.skybridge.testkit.DdsPeer.Policy;
import org.skybridge.testkit.DdsService;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Loopback;

/** The {@code dds} bundle is updated or stopped between a device and a real DDS node. */
public class DdsUpdateIT extends WithRos {
    private static final int UPDATES = 8;
    private static final Service OF_DEVICE = new Service(0, "/device/echo", "test_msgs/srv/Echo");
    private static final Service OF_ROS = new Service(0, "/ros/echo", "test_msgs/srv/Echo");

    @Test
    public void fastDdsNoticesNoUpdate() throws Exception {
        assertUnnoticedBy(DdsVendor.FAST_DDS);
    }

    @Test
    public void cycloneNoticesNoUpdate() throws Exception {
        assertUnnoticedBy(DdsVendor.CYCLONE);
    }

    @Test
    public void callsOfFastDdsThatAreUnderWayAreAnswered() throws Exception {
        assertCallsSurvive(DdsVendor.FAST_DDS);
    }

    @Test
    public void callsOfCycloneThatAreUnderWayAreAnswered() throws Exception {
        assertCallsSurvive(DdsVendor.CYCLONE);
    }

    private void assertCallsSurvive(DdsVendor vendor) throws Exception {
        XrceDevice device = device();
        DdsPeer ros = rig.own(DdsPeer.start(vendor, domain));
        UnaryOperator<byte[]> afterAnUpdate = request -> {
            try {
                update("dds");
            } catch (Exception e) {
                throw new AssertionError(e);
            }
            return request;
        };
        device.serve(OF_DEVICE, afterAnUpdate);
        new DdsService.Server(ros, OF_ROS, afterAnUpdate);
        for (Caller caller : List.of(Callers.on(rig.threads, ros, OF_DEVICE), Callers.on(device, OF_ROS))) {
            byte[] request = Flow.sample(1);
            assertArrayEquals(request, Callers.call(rig.threads, "the call", caller, request, expired));
        }
    }

    @Test
    public void peersAreToldIfNoBundleFollowsAndFindTheOneThatComesLater() throws Exception {
        XrceDevice device = device();
        DdsPeer ros = rig.own(DdsPeer.start(DdsVendor.FAST_DDS, domain));
        device.writer("/up", Flow.TYPE, true);
        Endpoint reader = ros.reader("/up", Flow.TYPE, Policy.RELIABLE).awaitMatches(1);
        awaitKnownToGateway(0, 1);
        long stoppedNs = System.nanoTime();
        bundle("dds").stop();
        try {
            await("the goodbye", () -> reader.matches() == 0);
            assertTrue("it was not the lease", System.nanoTime() - stoppedNs < TimeUnit.SECONDS.toNanos(16));
        } finally {
            bundle("dds").start();
        }
        await("the next participant", () -> reader.matches() == 1);
    }

    private XrceDevice device() throws Exception {
        int port = Loopback.freeUdpPort();
        serve("udp-listen://127.0.0.1:" + port);
        return rig.own(XrceDevice.onUdp(rig.threads, port)).connect(1, "board");
    }

    private void assertUnnoticedBy(DdsVendor vendor) throws Exception {
        XrceDevice device = device();
        DdsPeer ros = rig.own(DdsPeer.start(vendor, domain));
        Traffic traffic = new Traffic(rig.threads, device, ros)
                .up("/up/reliable", true, 200, 16)
                .up("/up/best_effort", false, 200, 20)
                .down("/down/reliable", true, 200, 16)
                .down("/down/best_effort", false, 200, 20);
        assertTrue(device.writer("/home", Flow.TYPE, true, true).test(Flow.sample(7)));
        Endpoint early = ros.reader("/home", Flow.TYPE, Policy.RELIABLE.transientLocal());
        Endpoint idle = ros.writer("/down/reliable", Flow.TYPE, Policy.RELIABLE).awaitMatches(1);
        early.awaitSamples(1);
        device.serve(OF_DEVICE, request -> request);
        new DdsService.Server(ros, OF_ROS, request -> request);
        List<Caller> callers = List.of(Callers.on(rig.threads, ros, OF_DEVICE), Callers.on(device, OF_ROS));
        traffic.start().awaitProgress("the start", 200);

        List<WeakReference<ClassLoader>> replaced = new ArrayList<>();
        for (int i = 1; i <= UPDATES; i++) {
            replaced.add(
                    new WeakReference<>(bundle("dds").adapt(BundleWiring.class).getClassLoader()));
            update("dds");
            traffic.awaitProgress("update " + i, 200);
            for (Caller caller : callers) {
                byte[] request = Flow.sample(i);
                assertArrayEquals(request, Callers.call(rig.threads, "call " + i, caller, request, expired));
            }
        }
        traffic.finish(expired);

        DdsPeer late = rig.own(DdsPeer.start(vendor, domain));
        Endpoint lateReader = late.reader("/home", Flow.TYPE, Policy.RELIABLE.transientLocal());
        assertEquals(List.of(7), Flow.numbers(lateReader.awaitSamples(1)));
        assertEquals(List.of(7), Flow.numbers(early.samples()));
        assertEquals("changes of the matches", List.of(1, 1), List.of(early.matchChanges(), idle.matchChanges()));
        Await.until("the old class loaders to go", () -> {
            System.gc();
            return replaced.stream().filter(loader -> !loader.refersTo(null)).count()
                    <= Vitals.LOADERS_THAT_THE_JVM_KEEPS;
        });
    }
}
