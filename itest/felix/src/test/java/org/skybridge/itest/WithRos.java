package org.skybridge.itest;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.junit.After;
import org.junit.Before;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.internal.core.LinkInfo;
import org.skybridge.internal.core.Links;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.DdsDomain;
import org.skybridge.testkit.DdsPeer.Policy;

/** Tests on Felix that have a DDS domain of their own. */
public abstract class WithRos extends OnFelix {
    final Rig rig = new Rig();
    final ExpiredSamples expired = new ExpiredSamples(() -> drops().toString());
    int domain;

    @Before
    public void claimDomain() {
        domain = rig.own(DdsDomain.free()).id;
    }

    @After
    public void closeAll() throws Exception {
        try (rig) {
            rig.threads.close();
            apply("links: {}\n");
        }
    }

    void serve(String uri) throws IOException {
        apply(Changes.yaml(uri, domain, false));
    }

    /** A peer's own match comes first, and says nothing of the gateway's. */
    void awaitKnownToGateway(int writers, int readers) {
        Await.until("the gateway to discover " + writers + " writers and " + readers + " readers", () -> {
            List<SessionInfo> peers = sessions("ros");
            return peers.stream().mapToInt(SessionInfo::writers).sum() == writers
                    && peers.stream().mapToInt(SessionInfo::readers).sum() == readers;
        });
    }

    List<SessionInfo> sessions(String link) {
        return service(Links.class).sessions().stream()
                .filter(session -> session.link().equals(link))
                .toList();
    }

    Map<String, Map<String, Long>> drops() {
        return service(Links.class).links().stream().collect(Collectors.toMap(LinkInfo::name, LinkInfo::drops));
    }

    /** As {@link Background#await}, with the gateway's drops in the failure. */
    void await(String what, BooleanSupplier condition) {
        try {
            rig.threads.await(what, condition);
        } catch (AssertionError e) {
            throw new AssertionError(e.getMessage() + "; drops " + drops(), e);
        }
    }

    static Policy policy(boolean reliable) {
        return reliable ? Policy.RELIABLE : Policy.BEST_EFFORT;
    }
}
