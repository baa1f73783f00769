package org.skybridge.itest;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.skybridge.testkit.Loopback;

/** Reloads, swaps and bundle updates in a seeded order, on a gateway whose link {@code fc} ends at a forwarder. */
final class Changes {
    /** Runs a line in the gateway's shell, and fails if that does. */
    interface Shell {
        void run(String line) throws Exception;
    }

    static final String UPDATE = "update ";

    /** Every run of this many changes has each kind, and ends on the wire and the file that it began with. */
    static final int ROUND = 20;

    private static final List<String> KINDS = List.of(
            "reload",
            "reload",
            "reload",
            "reload",
            "move",
            "move",
            "move",
            "move",
            "baud",
            "baud",
            "update transport.serial",
            "update transport.tcp",
            "update transport.tls",
            "update transport.udp",
            "update frame",
            "update router",
            "update registry",
            "update registry",
            "update bridge",
            "update shell");
    private static final List<Integer> BAUDS = List.of(2_000_000, 1_500_000, 3_000_000);

    final long seed = Long.getLong("skybridge.seed", System.nanoTime());

    private final Random random = new Random(seed);
    private final List<String> left = new ArrayList<>();
    private final Forwarder forwarder;
    private final int domain;

    private String moreLinks = "";
    private String moreRoutes = "";
    private boolean tcp;
    private boolean extended;
    private int baudChanges;

    Changes(Forwarder forwarder, int domain) {
        this.forwarder = forwarder;
        this.domain = domain;
    }

    /** A gateway file. An extended one has one more link, and a route to it ahead of the others. */
    static String yaml(String uri, int domain, boolean extended) {
        String spare = "spare: { protocol: xrce-agent, at: 'udp-listen://:" + Loopback.freeUdpPort() + "' }";
        String route = "- { from: fc, to: spare, topic: /fmu/out/best_effort, rate_limit: 10 }";
        return """
                links:
                  fc: { protocol: xrce-agent, at: "%1$s", domain: %2$d }
                  ros: { protocol: dds, range: localhost, domain: %2$d }
                  %3$s
                routes:
                  %4$s
                  - { from: fc, to: ros, topic: "/**" }
                  - { from: ros, to: fc, topic: "/**" }
                """.formatted(uri, domain, extended ? spare : "", extended ? route : "");
    }

    /** Adds links and routes that no change touches. Each is a line with no indent. */
    Changes beside(String links, String routes) {
        moreLinks = links.indent(2);
        moreRoutes = routes.indent(2);
        return this;
    }

    String yaml() {
        String own = yaml(forwarder.uri(false, BAUDS.get(0)), domain, extended);
        return own.replace("routes:", moreLinks + "routes:") + moreRoutes;
    }

    String next() {
        if (left.isEmpty()) {
            left.addAll(KINDS);
            Collections.shuffle(left, random);
        }
        return left.remove(0);
    }

    void make(String kind, Path file, Shell shell) throws Exception {
        switch (kind) {
            case "reload" -> {
                extended = !extended;
                Gateway.save(file, yaml());
                shell.run("sky:reload");
            }
            case "move" -> {
                tcp = !tcp;
                swap(shell);
                forwarder.moveTo(tcp);
            }
            case "baud" -> {
                baudChanges++;
                swap(shell);
            }
            default -> shell.run(kind.replace(UPDATE, "update org.skybridge."));
        }
    }

    private void swap(Shell shell) throws Exception {
        shell.run("sky:swap fc '" + forwarder.uri(tcp, BAUDS.get(baudChanges % BAUDS.size())) + "'");
    }
}
