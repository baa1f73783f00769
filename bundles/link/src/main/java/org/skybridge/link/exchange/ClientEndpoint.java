package org.skybridge.link.exchange;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Service;
import org.skybridge.api.route.CallNetwork.Client;
import org.skybridge.api.route.Network;
import org.skybridge.api.topic.Sample;

/** A service's client on a network. It has no room between two engines. */
final class ClientEndpoint extends NetworkEndpoint<Replies> implements Client {
    /** The calls that were given up between two engines. */
    private final List<Long> abandoned = new ArrayList<>(0);

    ClientEndpoint(Service service, RouterEnd.OfReplies end) {
        super(end, network -> Objects.requireNonNull(network.calls()).openClient(service, end));
    }

    @Override
    public boolean offer(long call, Sample request, long expiresNs) {
        return onNetwork instanceof Client client && client.offer(call, request, expiresNs);
    }

    @Override
    public void abandon(long call) {
        if (onNetwork instanceof Client client) {
            client.abandon(call);
        } else {
            abandoned.add(call);
        }
    }

    @Override
    void moveTo(Network next) {
        super.moveTo(next);
        List.copyOf(abandoned).forEach(this::abandon);
        abandoned.clear();
    }
}
