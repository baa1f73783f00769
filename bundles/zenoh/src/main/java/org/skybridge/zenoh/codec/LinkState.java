package org.skybridge.zenoh.codec;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What gossip says of one node. Nodes are numbered by whoever sends the message.
 *
 * <pre>
 * options | number | version | [zid] | [mode] | [locators] | linked numbers | [their weights]
 * </pre>
 *
 * @param zid null if the sender has named the number before
 * @param locators where the node listens, such as {@code tcp/127.0.0.1:40001}; null if that is not said
 */
public record LinkState(
        long number,
        @Nullable Zid zid,
        boolean isRouter,
        @Nullable List<String> locators,
        List<Long> links) {
    /** The id of the operations message that carries a list of these. */
    public static final int OAM_ID = 1;

    private static final int WITH_ZID = 0x01;
    private static final int WITH_MODE = 0x02;
    private static final int WITH_LOCATORS = 0x04;
    private static final int WITH_WEIGHTS = 0x08;
    private static final int ROUTER = 1;
    private static final int PEER = 2;
    private static final int MAX_NODES = 4096;
    private static final int MAX_LOCATORS = 16;
    private static final int MAX_LOCATOR_BYTES = 256;

    public static List<LinkState> readAll(WireReader in) throws MalformedException {
        List<LinkState> states = new ArrayList<>();
        for (long left = count(in); left > 0; left--) {
            states.add(read(in));
        }
        return states;
    }

    private static LinkState read(WireReader in) throws MalformedException {
        int options = (int) in.varint();
        long number = in.varint();
        in.varint();
        Zid zid = Zenoh.has(options, WITH_ZID) ? readZid(in) : null;
        boolean isRouter = !Zenoh.has(options, WITH_MODE) || in.u8() == ROUTER;
        List<String> locators = Zenoh.has(options, WITH_LOCATORS) ? readLocators(in) : null;
        List<Long> links = new ArrayList<>();
        for (long left = count(in); left > 0; left--) {
            links.add(in.varint());
        }
        for (int left = Zenoh.has(options, WITH_WEIGHTS) ? links.size() : 0; left > 0; left--) {
            in.varint();
        }
        return new LinkState(number, zid, isRouter, locators, links);
    }

    private static Zid readZid(WireReader in) throws MalformedException {
        int length = in.skipSized();
        if (length == 0 || length > Zid.MAX_BYTES) {
            throw new MalformedException("gossip names a node by " + length + " bytes");
        }
        return Zid.fromWire(in.passed(length));
    }

    /** Keeps the first few. A node that nobody reaches by those is relayed. */
    private static List<String> readLocators(WireReader in) throws MalformedException {
        List<String> locators = new ArrayList<>();
        for (long left = count(in); left > 0; left--) {
            int length = in.skipSized();
            if (length <= MAX_LOCATOR_BYTES && locators.size() < MAX_LOCATORS) {
                locators.add(in.passedText(length));
            }
        }
        return locators;
    }

    private static long count(WireReader in) throws MalformedException {
        long count = in.varint(31);
        if (count > MAX_NODES) {
            throw MalformedException.pastLimit("its gossip lists more than " + MAX_NODES + " items");
        }
        return count;
    }

    /** Writes states that have a zid and no links. */
    public static byte[] writeAll(List<LinkState> states) {
        int characters = states.stream()
                .mapToInt(state -> String.valueOf(state.locators).length())
                .sum();
        WireWriter out = new WireWriter(new byte[64 * (states.size() + 1) + 3 * characters]).varint(states.size());
        states.forEach(state -> state.write(out));
        return out.toBytes();
    }

    private void write(WireWriter out) {
        out.varint(WITH_ZID | WITH_MODE | (locators == null ? 0 : WITH_LOCATORS));
        out.varint(number).varint(1);
        out.sized(Objects.requireNonNull(zid).toWire()).u8(isRouter ? ROUTER : PEER);
        if (locators != null) {
            out.varint(locators.size());
            locators.forEach(locator -> out.sized(locator.getBytes(StandardCharsets.UTF_8)));
        }
        out.varint(0);
    }
}
