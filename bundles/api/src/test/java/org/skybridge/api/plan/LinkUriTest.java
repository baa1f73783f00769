package org.skybridge.api.plan;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.Test;
import org.skybridge.api.RefusedException;

public class LinkUriTest {
    @Test
    public void splitsSchemeTargetAndParameters() {
        assertEquals(
                new LinkUri("serial", "/dev/by id/a+b", Map.of("baud", "921600", "flow", "")),
                LinkUri.parse(" Serial:/dev/by%20id/a+b?BAUD=921600&flow=& "));
        assertEquals("/dev/ttyS0", LinkUri.parse("serial:///dev/ttyS0").target());
    }

    @Test
    public void readsHostsAndPorts() {
        Map.of(
                        "udp://base.example:1",
                        "base.example 1",
                        "udp://:8888",
                        "127.0.0.1 8888",
                        "udp:8888",
                        "127.0.0.1 8888",
                        "tcp://[::1]:65535/",
                        "::1 65535",
                        "udp://[fe80::1%25eth0]:7",
                        "fe80::1%eth0 7")
                .forEach((text, expected) -> {
                    InetSocketAddress address = LinkUri.parse(text).hostAndPort();
                    assertEquals(expected, address.getHostString() + " " + address.getPort());
                });
    }

    @Test
    public void refusesBadHostsAndPorts() {
        for (String bad : List.of(
                "udp://host", "udp://host:0", "udp://host:65536", "udp://::1:80", "udp://a b:1", "udp://h:1/x")) {
            assertThrows(bad, RefusedException.class, LinkUri.parse(bad)::hostAndPort);
        }
    }

    @Test
    public void refusesWhatIsNoAddress() {
        for (String bad : List.of(
                "",
                "/dev/ttyACM0",
                "127.0.0.1:8888",
                "a:b?c",
                "a:b?=c",
                "a:b?c=1&C=2",
                "a:%zz",
                "a:b?c=%",
                "a:/b%00")) {
            assertThrows(bad, RefusedException.class, () -> LinkUri.parse(bad));
        }
    }

    @Test
    public void namesTheNearestParameter() {
        LinkUri.parse("serial:/a?baud=1&framing=serial").allowParameters("baud");
        assertEquals(
                "unknown serial parameter 'buad'; did you mean 'baud'?",
                assertThrows(
                                RefusedException.class,
                                () -> LinkUri.parse("serial:/a?buad=1").allowParameters("baud"))
                        .getMessage());
    }

    @Test
    public void itsTextReadsBack() {
        long seed = new Random().nextLong();
        Random random = new Random(seed);
        String alphabet = "/a1:%?&=+ \u00e9[]#";
        Supplier<String> text = () -> random.ints(random.nextInt(6), 0, alphabet.length())
                .mapToObj(i -> alphabet.substring(i, i + 1))
                .collect(Collectors.joining());
        for (int i = 0; i < 5000; i++) {
            LinkUri uri = new LinkUri("x", text.get(), random.nextBoolean() ? Map.of() : Map.of("k", text.get()));
            assertEquals("seed " + seed, uri, LinkUri.parse(uri.toString()));
        }
    }
}
