package org.skybridge.web.channel;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.health.Finding;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Doctor;
import org.skybridge.internal.core.LinkInfo;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.Recorder;
import org.skybridge.internal.core.RecordingInfo;
import org.skybridge.internal.core.Router;
import org.skybridge.internal.core.ServiceInfo;

/**
 * What only the loop can tell. Taking it waits for the loop, so it has a thread of its own.
 *
 * @param domain the gateway's default
 * @param offers the topics that networks have reported, by link
 * @param readers the topics that devices read; only while a viewer may write, and so are the services
 * @param condition only while a page is open
 */
public record Survey(
        int domain,
        Map<String, List<Topic>> offers,
        List<Topic> readers,
        List<ServiceInfo> services,
        @Nullable Condition condition) {
    public static final Survey NONE = new Survey(0, Map.of(), List.of(), List.of(), null);

    /** What the page shows beside the topics. */
    public record Condition(
            long takenNs,
            List<LinkInfo> links,
            List<SessionInfo> sessions,
            List<Finding> findings,
            List<RecordingInfo> recordings) {}

    /** The survey after this one. While the loop or a bundle is away, topics stay as they were and the findings say why. */
    public Survey next(GatewayServices gateway, boolean forWriters, boolean forPage) {
        Condition latest = forPage ? conditionOf(gateway) : null;
        Router router = gateway.router();
        Links links = gateway.links();
        Survey unchanged = new Survey(domain, offers, readers, services, latest);
        if (router == null || links == null) {
            return unchanged;
        }
        return orElse(
                () -> new Survey(
                        links.plan().domain(),
                        router.offers(),
                        forWriters ? router.readers() : List.of(),
                        forWriters ? router.services() : List.of(),
                        latest),
                unchanged);
    }

    private static Condition conditionOf(GatewayServices gateway) {
        Links links = gateway.links();
        Recorder recorder = gateway.recorder();
        List<Finding> findings =
                Doctor.examine(gateway.loop(), gateway.file(), gateway.router(), links, gateway.findingSources());
        List<LinkInfo> all = links == null ? List.of() : orElse(links::links, List.of());
        return new Condition(
                gateway.loop().clockNs(),
                all,
                links == null ? List.of() : orElse(links::sessions, List.of()),
                findings,
                recorder == null ? List.of() : recorder.recordings());
    }

    private static <T> T orElse(Supplier<T> onLoop, T ifStuck) {
        try {
            return onLoop.get();
        } catch (RefusedException stuck) {
            return ifStuck;
        }
    }
}
