package org.skybridge.itest;

import static org.junit.Assert.assertEquals;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.junit.Test;
import org.osgi.framework.wiring.BundleWiring;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsPeer.Endpoint;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Pty;

/** 200 changes under 1,000 samples a second each way, half of them reliable, between a device and Fast DDS. */
public class HotSwapIT extends WithRos {
    private static final int CHANGES = 200;
    private static final int PER_SECOND = 500;

    /** Each flow moves on by this many samples after each change. */
    private static final int BETWEEN_CHANGES = 25;

    /** Pooled threads come and go. A leak in any one kind of change would add at least 9. */
    private static final int SLACK = 4;

    private record Topic(String name, Flow flow, Supplier<List<byte[]>> received, List<byte[]> cut) {}

    private final List<Topic> topics = new ArrayList<>();
    private final List<Endpoint> endpoints = new ArrayList<>();
    private final Map<String, WeakReference<ClassLoader>> replaced = new LinkedHashMap<>();

    @Test
    public void neitherSideNoticesAndNothingLeaks() throws Exception {
        Pty line = new Pty();
        XrceDevice device = rig.own(XrceDevice.onSerial(rig.threads, line));
        String path = line.path().toString();
        Forwarder forwarder = rig.own(
                new Forwarder(rig.threads, rig.own(new FileInputStream(path)), rig.own(new FileOutputStream(path))));
        Changes changes = new Changes(forwarder, domain);
        apply(changes.yaml());
        declare(device.connect(1), forwarder);
        topics.forEach(topic -> topic.flow().start(rig.threads, PER_SECOND));
        long startNs = System.nanoTime();

        Path file = Path.of(context.getProperty("skybridge.file"));
        long threads = 0;
        long descriptors = 0;
        for (int i = 1; i <= CHANGES; i++) {
            String kind = changes.next();
            String label = "change " + i + " (" + kind + ") of seed " + changes.seed;
            if (kind.startsWith(Changes.UPDATE)) {
                replaced.put(label, loaderOf(kind.substring(Changes.UPDATE.length())));
            }
            changes.make(kind, file, this::gogo);
            awaitProgress(label);
            if (i == Changes.ROUND) {
                threads = entries("task");
                descriptors = entries("fd");
            }
        }
        topics.forEach(topic -> topic.flow().stop());
        await(
                "the last samples",
                () -> expired.accountFor(topics.stream()
                        .mapToInt(topic -> topic.flow().sent() - topic.flow().ended())
                        .sum()));
        for (Topic topic : topics) {
            Flow.assertWhole(topic.name(), topic.flow().sent(), topic.received().get(), topic.cut(), expired);
            System.out.printf(
                    Locale.ROOT,
                    "%s: %d samples at %.0f/s, %d cut with a wire%n",
                    topic.name(),
                    topic.flow().sent(),
                    topic.flow().sent() * 1e9 / (System.nanoTime() - startNs),
                    topic.cut().size());
        }
        assertEquals("handshakes", 1, forwarder.handshakes.get());
        assertEquals(1, sessions("fc").size());
        endpoints.forEach(endpoint -> assertEquals("changes of a DDS match", 1, endpoint.matchChanges()));

        Await.until(() -> "the class loaders from before " + uncollected() + " to go", () -> {
            System.gc();
            return uncollected().size() <= Vitals.LOADERS_THAT_THE_JVM_KEEPS;
        });
        awaitAtMost("task", threads);
        awaitAtMost("fd", descriptors);
    }

    private void declare(XrceDevice device, Forwarder forwarder) {
        DdsPeer ros = rig.own(DdsPeer.start(DdsVendor.FAST_DDS, domain));
        for (boolean reliable : List.of(false, true)) {
            String out = reliable ? "/fmu/out/reliable" : "/fmu/out/best_effort";
            Endpoint reader = ros.reader(out, Flow.TYPE, policy(reliable));
            List<byte[]> cutOut = reliable ? List.of() : forwarder.cutFromDevice;
            Flow up = new Flow(
                    device.writer(out, Flow.TYPE, reliable),
                    () -> Math.max(Flow.reached(reader.inbox()), Flow.reached(cutOut)));
            topics.add(new Topic(out, up, reader::samples, cutOut));

            String in = out.replace("/out/", "/in/");
            Endpoint writer = ros.writer(in, Flow.TYPE, policy(reliable));
            List<byte[]> received = device.reader(in, Flow.TYPE, reliable);
            List<byte[]> cutIn = reliable ? List.of() : forwarder.cutToDevice;
            Flow down = new Flow(Flow.into(writer), () -> Math.max(Flow.reached(received), Flow.reached(cutIn)));
            topics.add(new Topic(in, down, () -> received, cutIn));
            endpoints.addAll(List.of(reader.awaitMatches(1), writer.awaitMatches(1)));
        }
        awaitKnownToGateway(2, 2);
    }

    private void awaitProgress(String after) {
        List<Integer> goals = topics.stream()
                .map(topic -> topic.flow().sent() + BETWEEN_CHANGES)
                .toList();
        for (int i = 0; i < topics.size(); i++) {
            Topic topic = topics.get(i);
            int goal = goals.get(i);
            await(topic.name() + " after " + after, () -> topic.flow().ended() >= goal);
        }
    }

    private WeakReference<ClassLoader> loaderOf(String name) {
        return new WeakReference<>(
                Objects.requireNonNull(bundle(name).adapt(BundleWiring.class).getClassLoader()));
    }

    private List<String> uncollected() {
        return replaced.keySet().stream()
                .filter(label -> !replaced.get(label).refersTo(null))
                .toList();
    }

    private static void awaitAtMost(String folder, long before) {
        Await.until(
                "/proc/self/" + folder + " to shrink from " + entries(folder) + " to " + before,
                () -> entries(folder) <= before + SLACK);
        System.out.println(
                "/proc/self/" + folder + ": " + before + " after one round, " + entries(folder) + " at the end");
    }

    private static long entries(String folder) {
        return Path.of("/proc/self", folder).toFile().list().length;
    }
}
