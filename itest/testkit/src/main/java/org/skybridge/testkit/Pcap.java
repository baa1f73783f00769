package org.skybridge.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** A capture of UDP over IPv4 and Ethernet. */
public final class Pcap {
    private static final int FILE_HEADER_BYTES = 24;
    private static final int RECORD_HEADER_BYTES = 16;
    private static final int UDP_PAYLOAD_AT = 42;

    /** The buffer is little endian. */
    public record Datagram(long wallNs, ByteBuffer bytes) {}

    private Pcap() {}

    /** Reads a file under {@code itest/captures}. */
    public static List<Datagram> read(String name) {
        ByteBuffer file;
        try {
            file = ByteBuffer.wrap(Files.readAllBytes(Needs.capture(name))).order(ByteOrder.LITTLE_ENDIAN);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        List<Datagram> datagrams = new ArrayList<>();
        for (int at = FILE_HEADER_BYTES; at < file.limit(); at += RECORD_HEADER_BYTES + file.getInt(at + 8)) {
            ByteBuffer bytes =
                    file.slice(at + RECORD_HEADER_BYTES + UDP_PAYLOAD_AT, file.getInt(at + 8) - UDP_PAYLOAD_AT);
            long wallNs = file.getInt(at) * 1_000_000_000L + file.getInt(at + 4) * 1000L;
            datagrams.add(new Datagram(wallNs, bytes.order(ByteOrder.LITTLE_ENDIAN)));
        }
        return datagrams;
    }
}
