package org.skybridge.testkit;

import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A DDS domain that no other test on this host uses until it is closed. */
public final class DdsDomain implements AutoCloseable {
    /** Higher domains have their ports in the kernel's ephemeral range. */
    private static final int HIGHEST = 100;

    public final int id;
    private final DatagramSocket claim;

    private DdsDomain(int id, DatagramSocket claim) {
        this.id = id;
        this.claim = claim;
    }

    /** The claim is a port of the domain that DDS leaves unused. */
    public static DdsDomain free() {
        List<Integer> ids = new ArrayList<>();
        for (int id = 1; id <= HIGHEST; id++) {
            ids.add(id);
        }
        Collections.shuffle(ids);
        SocketException taken = null;
        for (int id : ids) {
            try {
                new DatagramSocket(7410 + 250 * id, InetAddress.getLoopbackAddress()).close();
                return new DdsDomain(id, new DatagramSocket(7405 + 250 * id, InetAddress.getLoopbackAddress()));
            } catch (SocketException e) {
                taken = e;
            }
        }
        throw new AssertionError("no DDS domain is free", taken);
    }

    @Override
    public void close() {
        claim.close();
    }
}
