package org.skybridge.demo;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.registry.TopicId;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.Rule;

/** The demo's links and routes: {@code local}, XRCE over a loopback socket, then ROS 2 and {@code local} again. */
final class DemoPlan {
    static final String VEHICLE = "vehicle";
    static final String AGENT = "agent";
    static final String ROS = "ros";
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final String HOST = "127.0.0.1";

    private DemoPlan() {}

    static Plan plan(int udpPort, int domain) {
        List<LinkSpec> links = List.of(
                new LinkSpec(AGENT, "xrce-agent", List.of(address("udp-listen", udpPort)), null, "", Map.of()),
                new LinkSpec(VEHICLE, "xrce-client", List.of(address("udp", udpPort)), null, "", Map.of()),
                new LinkSpec(ROS, "dds", List.of(), null, "", Map.of("range", "localhost")));
        List<Rule> rules = new ArrayList<>();
        for (VehicleTopic feed : VehicleTopic.values()) {
            rules.add(rule(TopicId.LOCAL, VEHICLE, feed.topic, feed.type));
            rules.add(rule(AGENT, ROS, feed.topic, feed.type));
            rules.add(rule(AGENT, TopicId.LOCAL, feed.topic, feed.type));
        }
        rules.add(rule(ROS, AGENT, Vehicle.COMMAND_TOPIC, Vehicle.COMMAND_TYPE));
        rules.add(rule(TopicId.LOCAL, AGENT, Vehicle.COMMAND_TOPIC, Vehicle.COMMAND_TYPE));
        rules.add(rule(VEHICLE, TopicId.LOCAL, Vehicle.COMMAND_TOPIC, Vehicle.COMMAND_TYPE));
        return new Plan(links, rules, domain);
    }

    static LinkUri address(String scheme, int port) {
        return new LinkUri(scheme, HOST + ":" + port, Map.of());
    }

    static int freeUdpPort() {
        try (DatagramSocket probe = new DatagramSocket(0, LOOPBACK)) {
            return probe.getLocalPort();
        } catch (IOException e) {
            throw new RefusedException("no UDP port is free on " + HOST + ": " + e.getMessage(), e);
        }
    }

    /** The usual port if that is free, and else any. */
    static int freeTcpPort(int usual) {
        try (ServerSocket probe = new ServerSocket(usual, 1, LOOPBACK)) {
            return probe.getLocalPort();
        } catch (IOException taken) {
            return freeTcpPort();
        }
    }

    static int freeTcpPort() {
        try (ServerSocket probe = new ServerSocket(0, 1, LOOPBACK)) {
            return probe.getLocalPort();
        } catch (IOException e) {
            throw new RefusedException("no TCP port is free on " + HOST + ": " + e.getMessage(), e);
        }
    }

    private static Rule rule(String from, String to, String topic, String type) {
        TopicPattern name = TopicPattern.parse(topic);
        return new Rule(from, to, name, name, type, Rule.Kind.ALLOW, Rule.Limits.DEFAULT, "demo");
    }
}
