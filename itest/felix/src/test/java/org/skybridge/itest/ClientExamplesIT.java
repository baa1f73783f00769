package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.SocketException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.Assume;
import org.junit.Before;
import org.junit.Test;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Needs;

/** The example programs of eProsima's client, unchanged, on the Agent's command line with no other setting. */
public class ClientExamplesIT extends WithRealDevice {
    /** The deployment examples know no other. */
    private static final int FIXED_PORT = 2018;

    private Path examples;
    private String agent;

    @Before
    public void findExamples() {
        examples = Needs.peer("bin/xrce-examples");
    }

    private void serve(String transport, int port) {
        agent = " 127.0.0.1 " + port;
        rig.own(Gateway.start(
                folder(), Map.of("ROS_DOMAIN_ID", "" + domain, "ROS_LOCALHOST_ONLY", "1"), transport, "-p", "" + port));
    }

    private Launched example(String line) {
        return launch(Path.of("stdbuf"), Map.of(), "-oL " + examples.resolve(line));
    }

    private DdsPeer.Endpoint helloWorldReader() {
        return rig.own(DdsPeer.start(DdsVendor.FAST_DDS, domain))
                .reader("HelloWorldTopic", "HelloWorld", DdsPeer.Policy.RELIABLE.transientLocal());
    }

    @Test
    public void helloWorldReachesASubscriberAndDds() {
        serve("udp4", Loopback.freeUdpPort());
        DdsPeer.Endpoint reader = helloWorldReader();
        for (String kind : new String[] {"", "BestEffort"}) {
            try (Launched publisher = example("PublishHelloWorldClient" + kind + agent)) {
                example("SubscribeHelloWorldClient" + kind + agent + " 2")
                        .awaitOutput("Received topic: Hello DDS world!");
                reader.awaitSamples(reader.sampleCount() + 1);
                assertTrue(publisher.process().isAlive());
            }
        }
    }

    @Test
    public void largeSamplesCrossBothWays() {
        serve("udp4", Loopback.freeUdpPort());
        example("PublishBigHelloWorldClient" + agent);
        example("SubscribBigBigClient" + agent).awaitOutput("Received topic with size 49999");

        // This one writes once and leaves, so DDS must be matched already, by a writer that has lingered.
        DdsPeer.Endpoint reader = helloWorldReader();
        example("PublishHelloWorldClient" + agent + " 1").await();
        reader.awaitMatches(1);
        rig.threads.await("20,000 bytes", () -> {
            assertEquals(0, example("ContinuousFragment" + agent).await().status());
            return reader.samples().stream().anyMatch(sample -> sample.length == 20_000);
        });
    }

    @Test
    public void theAdderAdds() {
        serve("udp4", Loopback.freeUdpPort());
        example("ReplyAdder" + agent);
        Launched requester = example("RequestAdder" + agent);
        rig.threads.await("six sums", () -> sums(requester).size() >= 6);
        List<Integer> sums = sums(requester);
        for (int i = 1; i < sums.size(); i++) {
            assertEquals(requester.out(), sums.get(i - 1) + 2, (int) sums.get(i));
        }
    }

    private static List<Integer> sums(Launched requester) {
        return Pattern.compile("Reply received: (\\d+) ")
                .matcher(requester.out())
                .results()
                .map(line -> Integer.valueOf(line.group(1)))
                .toList();
    }

    @Test
    public void sessionsPingsAndTimeSyncs() {
        serve("udp4", Loopback.freeUdpPort());
        example("MultiSessionHelloWorld" + agent).awaitOutput("Session 0x22222222: Publisher 1 says hello");
        example("BinaryEntityCreation" + agent).awaitOutput("Send topic: 1");
        example("TimeSync" + agent).awaitOutput("synchronized");
        example("TimeSyncWithCb" + agent).awaitOutput("synchronized");
        example("PingAgentUDP" + agent).awaitOutput("within a session");
    }

    @Test
    public void pingsOverTcp() {
        serve("tcp4", Loopback.freeTcpPort());
        example("PingAgentTCP" + agent).awaitOutput("within a session");
    }

    @Test
    public void aClientUsesTheObjectsThatAConfiguratorMadeForIt() {
        try {
            new DatagramSocket(FIXED_PORT, InetAddress.getLoopbackAddress()).close();
        } catch (SocketException busy) {
            Assume.assumeNoException(busy);
        }
        serve("udp4", FIXED_PORT);
        example("ConfiguratorClient --key 5 create pub --id 1").awaitOutput("Ok");
        example("PublisherClient --key 5 --id 1");
        example("SubscribeHelloWorldClient" + agent).awaitOutput("Hello DDS world!");
    }
}
