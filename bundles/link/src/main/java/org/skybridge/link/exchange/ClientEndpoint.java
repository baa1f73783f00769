package org.skybridge.link.exchange;

import java.util.Objects;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Service;
import org.skybridge.api.route.CallNetwork;
import org.skybridge.api.topic.Sample;

/** A service's client on a network. It has no room between two engines. */
final class ClientEndpoint extends NetworkEndpoint<Replies, CallNetwork.Client> implements CallNetwork.Client {
    ClientEndpoint(Service service, RouterEnd.OfReplies end) {
        super(end, network -> Objects.requireNonNull(network.calls()).openClient(service, end));
    }

    @Override
    public boolean offer(long call, Sample request, long expiresNs) {
        return onNetwork != null && onNetwork.offer(call, request, expiresNs);
    }

    @Override
    public void abandon(long call) {
        tell(client -> client.abandon(call));
    }
}
