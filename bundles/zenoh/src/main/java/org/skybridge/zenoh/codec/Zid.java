package org.skybridge.zenoh.codec;

import java.math.BigInteger;
import java.util.HexFormat;
import java.util.Random;

/** A Zenoh node's identity: a number of up to 128 bits, here in hexadecimal as Zenoh prints it. */
public record Zid(String text) {
    static final int MAX_BYTES = 16;

    private static final String GATEWAY_PREFIX = "5cb1d6e0";

    /** A new identity, by which other gateways know this node for one of their kind. */
    public static Zid ofGateway(Random random) {
        HexFormat hex = HexFormat.of();
        return new Zid(GATEWAY_PREFIX + hex.toHexDigits(random.nextInt()) + hex.toHexDigits(random.nextLong()));
    }

    public static Zid fromWire(byte[] littleEndian) {
        return new Zid(new BigInteger(1, reversed(littleEndian)).toString(16));
    }

    public byte[] toWire() {
        return reversed(HexFormat.of().parseHex(text.length() % 2 == 0 ? text : "0" + text));
    }

    public boolean isGateway() {
        return text.length() == 32 && text.startsWith(GATEWAY_PREFIX);
    }

    private static byte[] reversed(byte[] bytes) {
        byte[] result = new byte[bytes.length];
        for (int i = 0; i < bytes.length; i++) {
            result[i] = bytes[bytes.length - 1 - i];
        }
        return result;
    }

    @Override
    public String toString() {
        return text;
    }
}
