package org.skybridge.itest;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.Test;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsPeer.Endpoint;
import org.skybridge.testkit.DdsPeer.Policy;
import org.skybridge.testkit.DdsVendor;

/** The commands that read and write topics, with this test or a DDS peer at the other end. */
public class CommandsIT extends WithRos {
    private static final String INT32 = "std_msgs/msg/Int32";

    private static Sample sample(int value) {
        return new Sample()
                .wrap(ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(0, value), 0, 4);
    }

    private Publisher advertise(String link, String name) {
        return service(Registry.class)
                .advertise(new TopicId(link, "", 0, name, 0), new TopicSpec(INT32, 4, Qos.DEFAULT));
    }

    private CompletableFuture<String> inBackground(String line) {
        return CompletableFuture.supplyAsync(() -> {
            try {
                return gogo(line);
            } catch (Exception e) {
                throw new AssertionError(line, e);
            }
        });
    }

    private void awaitReader(TopicId id) {
        Await.until(
                "a reader", () -> !service(Registry.class).topic(id).readers().isEmpty());
    }

    @Test
    public void echoFollowsEverySourceThroughARegistryUpdate() throws Exception {
        Publisher first = advertise("a", "/count");
        first.publish(sample(1));
        CompletableFuture<String> echo = inBackground("sky:echo /count -n 3");
        awaitReader(first.id());
        Publisher later = advertise("b", "/count");
        later.publish(sample(2));
        awaitReader(later.id());
        first.publish(sample(3));
        update("registry");
        advertise("a", "/count").publish(sample(4));
        List<String> values = echo.get(60, TimeUnit.SECONDS)
                .lines()
                .filter(line -> line.startsWith("data"))
                .sorted()
                .toList();
        assertEquals(List.of("data: 2", "data: 3", "data: 4"), values);
    }

    @Test
    public void echoSubscribesToADdsTopicAndPubReachesADdsReader() throws Exception {
        apply("links: { ros: { protocol: dds, range: localhost, domain: " + domain + " } }\n");
        DdsPeer ros = rig.own(DdsPeer.start(DdsVendor.FAST_DDS, domain));
        Endpoint writer = ros.writer("/from_ros", INT32, Policy.RELIABLE);
        Endpoint reader = ros.reader("/to_ros", INT32, Policy.RELIABLE);
        awaitKnownToGateway(1, 1);

        CompletableFuture<String> echo = inBackground("sky:echo /from_ros -n 1");
        writer.awaitMatches(1);
        rig.threads.every("writer", 20, () -> writer.write(sample(7).toBytes()));
        assertTrue(echo.get(60, TimeUnit.SECONDS), echo.get().contains("data: 7"));

        CompletableFuture<String> pub = inBackground("sky:pub /to_ros '{data: 8}' -n 20 --type " + INT32);
        assertArrayEquals(sample(8).toBytes(), reader.awaitSamples(1).get(0));
        assertTrue(pub.get(60, TimeUnit.SECONDS), pub.get().contains("20 of 20 forwarded to ros"));
    }

    @Test
    public void hzCountsSamples() throws Exception {
        Publisher publisher = advertise("a", "/rate");
        CompletableFuture<String> hz = inBackground("sky:hz /rate -n 2");
        Await.until("the report", () -> publisher.publish(sample(0)) && hz.isDone());
        assertTrue(
                hz.get(),
                Pattern.compile("/rate from a: [1-9][\\d.]* Hz")
                        .matcher(hz.get())
                        .find());
    }

    @Test
    public void listingsHoldTwoThousandTopics() throws Exception {
        for (int i = 0; i < 2000; i++) {
            advertise("a", "/many/t" + i).publish(sample(i));
        }
        assertEquals(2001, gogo("sky:topics '/many/*'").lines().count());
        assertEquals(
                2000,
                gogo("sky:top").lines().filter(line -> line.contains("/many/")).count());
    }
}
