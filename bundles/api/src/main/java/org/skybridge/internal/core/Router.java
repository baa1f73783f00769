package org.skybridge.internal.core;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Service;
import org.skybridge.api.health.Health;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.route.Exchange;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;

/** Joins the links' writers to their readers through the registry, as the rules say. */
@ProviderType
public interface Router {
    /** A link's place in the router. Closing it closes all that the link declared. */
    @ProviderType
    interface Attachment extends Exchange, Handle {}

    /** On the loop. The router itself serves a link named {@code local}, with the applications' topics. */
    Attachment attach(LinkSpec link, Health health);

    /** Switches to a plan's rules. Routes that stay keep their place in their queues. On the loop. */
    void apply(Plan plan);

    /** The service that forwarding waits for, or an empty string. On the loop. */
    String waitingFor();

    /** Any thread. */
    List<RouteInfo> routes();

    /** The topics that networks have reported, by link. Any thread. */
    Map<String, List<Topic>> offers();

    /** The topics that devices read, namespace included, whether or not anything writes them. Any thread. */
    List<Topic> readers();

    /** Any thread. */
    List<ServiceInfo> services();

    /**
     * Calls a service from the link {@code local}, through the routes. Any thread; the request is borrowed. The result
     * completes on the loop, with the reply or with a {@code RefusedException} that says why none will come. Cancel it
     * to stop waiting.
     */
    CompletableFuture<Sample> call(Service service, Sample request);
}
