package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.Test;
import org.osgi.framework.Bundle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.core.Links;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Needs;

/** Two bundles that know only the API extend a running gateway. */
public class ExamplesIT extends OnFelix {
    private static final Qos QOS = new Qos(true, false, 256);
    private static final int BATCH = 40;

    private final ByteBuffer body = ByteBuffer.allocate(Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private final Sample result = new Sample();
    private Publisher metres;
    private Subscription feet;

    private Bundle install(String name) throws Exception {
        try (var jars = Files.newDirectoryStream(Needs.root().resolve("bundles/" + name + "/target"), "*.jar")) {
            Bundle bundle = context.installBundle(jars.iterator().next().toUri().toString());
            bundle.start();
            return bundle;
        }
    }

    private void attach() {
        Registry registry = service(Registry.class);
        feet = registry.subscribe(TopicId.toLocal("/altitude_ft"), "test");
        feet.reserve(QOS.depth());
        metres =
                registry.advertise(TopicId.fromLocal("/sent"), new TopicSpec("std_msgs/msg/Float32", Float.BYTES, QOS));
    }

    private void send(int altitude) {
        assertTrue(metres.publish(new Sample().wrap(body.putFloat(0, altitude), 0, Float.BYTES)));
    }

    private int receive() {
        Await.until("a converted altitude", () -> feet.update(result));
        return Math.round(result.buffer().getFloat(result.offset()) * 0.3048f);
    }

    @Test
    public void samplesCrossTheTransportAndTheApplicationThroughUpdates() throws Exception {
        Path socket = Files.createTempDirectory("skybridge").resolve("xrce");
        String yaml = """
                links:
                  agent: { protocol: xrce-agent, at: "unix-listen:%1$s" }
                  client: { protocol: xrce-client, at: "unix:%1$s" }
                routes:
                  - { from: local, to: client, topic: /sent, as: /altitude_m, max_age: 1min }
                  - { from: [agent, local], to: local, topic: /altitude_*, max_age: 1min, depth: 256 }
                """.formatted(socket);
        assertTrue(assertThrows(RefusedException.class, () -> apply(yaml))
                .getMessage()
                .contains("unix-listen"));
        Bundle transport = install("example.transport");
        Await.until(
                "the refused file to be applied",
                () -> service(Links.class).links().stream()
                        .anyMatch(link -> link.name().equals("client")));
        install("example.app");
        attach();
        Await.until("the first sample", () -> {
            send(0);
            return feet.updated();
        });
        send(1);
        Await.until("the end of the first samples", () -> receive() == 1);
        int next = 2;
        for (int round = 0; round < 6; round++) {
            for (int i = 0; i < BATCH; i++) {
                send(next + i);
            }
            if (round % 2 == 0) {
                update("registry");
                attach();
            } else {
                transport.update();
            }
            for (int i = 0; i < BATCH; i++) {
                assertEquals(next++, receive());
            }
        }
        apply("links: {}");
        Files.delete(socket);
        Files.delete(socket.getParent());
    }
}
