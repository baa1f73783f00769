package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;
import org.skybridge.testkit.XrceWire;

/**
 * Goes past each limit under the shipped heap cap. The refusal must be named, and a device that comes after the
 * greedy one must still be served.
 */
public class LimitsIT extends BesideAVehicle {
    private static final String LONG_NAME = "/" + "n".repeat(150) + "_";
    private static final String MEMORY = "share of the gateway's memory";

    @Before
    public void start() throws IOException {
        serve("", "");
    }

    @After
    public void othersStillFindRoom() throws Exception {
        assertANewcomerIsServed();
        if (LONG) {
            System.out.println(Vitals.of(gateway) + " "
                    + gateway.shell("sky:loop").lines().findFirst().orElseThrow());
        }
    }

    private static InetAddress otherHost() throws IOException {
        return InetAddress.getByAddress(new byte[] {127, 0, 0, 2});
    }

    @Test
    public void oneDevicesObjectsAndSamples() throws Exception {
        XrceDevice device = device(rig, udpPort).connect(2).greedy();
        for (int i = 0; i <= 32; i++) {
            device.writer("/same", Flow.TYPE, false);
        }
        awaitLog("32 endpoints on /same already");

        XrceDevice hoarder = device(rig, udpPort).connect(3).greedy();
        byte[] large = new byte[60_000];
        for (int i = 0; i < 2100 && hoarder.refusals() == 0; i++) {
            Predicate<byte[]> writer = hoarder.writer(LONG_NAME + i, Flow.TYPE, false);
            hoarder.reader(LONG_NAME + i, Flow.TYPE, false);
            assertTrue(writer.test(large));
        }
        awaitLog("4096 endpoints already");
        awaitDrop("fc", "no_buffer");

        XrceDevice roamer = device(rig, udpPort).connect(4).greedy();
        for (int domain = 1; domain <= 8; domain++) {
            roamer.participant((1 + domain) << 4 | 1, XrceDevice.XML, "<dds><participant/></dds>", domain);
        }
        awaitLog("8 domains already");
    }

    @Test
    public void sessionsAndConnectionsOfOneHostAndTheLogsRate() throws Exception {
        for (int key = 2; key < 1200; key += 50) {
            try (Rig batch = new Rig()) {
                DatagramSocket socket = null;
                for (int i = 0; i < 50; i++) {
                    byte[] hello = XrceWire.hello(key + i);
                    socket = batch.own(new DatagramSocket(0, otherHost()));
                    socket.send(new DatagramPacket(hello, hello.length, InetAddress.getLoopbackAddress(), udpPort));
                }
                socket.setSoTimeout(60_000);
                socket.receive(new DatagramPacket(new byte[1], 1));
            }
        }
        awaitLog("log lines came too fast and were left out");
        awaitLog("the link has 1024 sessions");
        assertANewcomerIsServed();

        for (int id = 0; id < 512; id++) {
            rig.own(new ZenohDevice(otherHost(), tcpPort, id));
        }
        assertThrows(IOException.class, () -> new ZenohDevice(otherHost(), tcpPort, 512));
        awaitLog("refused a connection; the limit is 512");
        rig.own(new ZenohDevice(tcpPort, 513)).sync();
    }

    @Test
    public void zenohDeclarationsQueriesAndFragments() throws Exception {
        ZenohDevice publisher = rig.own(new ZenohDevice(tcpPort, 1));
        for (int i = 0; i <= 4096; i++) {
            publisher.publisher(ZenohDevice.key(domain, "/t" + i));
        }
        awaitLog("do not leave the link: a session may have 4096 in 8 domains");

        ZenohDevice mute = rig.own(new ZenohDevice(tcpPort, 2));
        mute.queryable("never/answered");
        mute.sync();
        for (int i = 0; i <= 1024; i++) {
            publisher.query("never/answered");
        }
        awaitDrop("mcus", "too_many_queries");

        for (int i = 0; i < 150; i++) {
            mute.fragment(i == 0, 60_000);
        }
        awaitDrop("mcus", "oversize");

        assertThrows(IOException.class, () -> declare(3, 700));
        awaitLog("it has declared more than one session may");
        assertThrows(IOException.class, () -> {
            for (int id = 4; id < 100; id++) {
                declare(id, 600);
            }
        });
        awaitLog("it has had its " + MEMORY);
    }

    private void declare(int id, int tokens) throws IOException {
        ZenohDevice session = rig.own(new ZenohDevice(tcpPort, id));
        for (int i = 0; i < tokens; i++) {
            session.token(id + "/" + i + "/" + "k".repeat(2000));
        }
        session.sync();
    }

    @Test
    public void ddsEndpointsAndParticipants() throws Exception {
        Announcer announcer = rig.own(new Announcer(domain));
        announcer.participant(0, "hoarder");
        for (int first = 0; first < 16_500; first += 100) {
            announcer.writers(
                    IntStream.range(first, first + 100).mapToObj(i -> "/t" + i).toList());
        }
        awaitLog("are ignored: a domain holds 49152, and 16384 of one participant");
        assertANewcomerIsServed();

        for (int id = 1; id <= 1024; id++) {
            announcer.participant(id, "crowd");
            if (id % 32 == 0) {
                healthy.awaitProgress("participant " + id, 20);
            }
        }
        awaitLog("is ignored: a domain holds 1024");
    }

    @Test
    public void yamlAndXml() throws Exception {
        expectedErrors = ".*bridge: Not applied.*";
        save("#" + "x".repeat(1 << 20) + "\n" + yaml("", ""));
        awaitLog("is larger than 1");
        save("x-a: " + "[".repeat(100_000) + "\n" + yaml("", ""));
        awaitLog("16 deep");
        StringBuilder aliases = new StringBuilder("x-0: &a0 {}\n");
        for (int i = 1; i < 12; i++) {
            aliases.append("x-%1$d: &a%1$d { <<: [%2$s] }\n".formatted(i, ("*a" + (i - 1) + " ,").repeat(4)));
        }
        save(aliases + "links: *a11\n");
        awaitLog("aliases expand to more than");

        ServerSocketChannel bait = rig.own(ServerSocketChannel.open());
        bait.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0)).configureBlocking(false);
        String url = "http://127.0.0.1:" + bait.socket().getLocalPort() + "/";
        String entity = "<!DOCTYPE dds SYSTEM '%1$s' [<!ENTITY e SYSTEM '%1$s'>]><dds>&e;</dds>".formatted(url);
        Files.writeString(folder().resolve("refs.xml"), entity);
        save(yaml("more: { protocol: xrce-agent, at: 'serial:" + folder() + "/absent', refs: refs.xml },", ""));
        awaitLog("refs.xml");
        assertTrue(gateway.log(), gateway.log().matches("(?s).*refs.xml[^\n]*DOCTYPE.*"));

        int key = 2;
        for (String xml : new String[] {entity, "<a>".repeat(10_000), "<dds>&e;</dds>"}) {
            XrceDevice device = device(rig, udpPort).connect(key++).greedy();
            device.participant(0x21, XrceDevice.XML, xml, 0);
            rig.threads.await("a refusal", () -> device.refusals() > 0);
            assertEquals(1, device.refusals());
        }
        awaitLog("object 0021: XML with a DOCTYPE is not read");
        awaitLog("nested more than 32 deep");
        assertNull("a request for the entity", bait.accept());
    }
}
