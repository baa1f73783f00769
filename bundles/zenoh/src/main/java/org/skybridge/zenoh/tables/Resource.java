package org.skybridge.zenoh.tables;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.Counter;
import org.skybridge.api.health.DropReport;
import org.skybridge.zenoh.codec.KeyExpr;

/**
 * A key that one session uses, with the routes of its samples and queries. The routes are resolved again only after
 * declarations have changed.
 */
public final class Resource {
    /**
     * Where the key's samples go.
     *
     * @param refusal counts each sample, if some subscriber is not allowed to have it or there is none
     * @param isDurable whether a publisher keeps a cache of the key's samples
     * @param isDated whether the samples go to a device, a gateway or a route, so that their age matters
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and walked for each sample.
    public record SampleRoute(
            long version,
            PushDestination[] destinations,
            Declaration.Handler[] handlers,
            @Nullable Counter refusal,
            boolean isDurable,
            boolean isDated) {}

    /**
     * Where the key's queries go.
     *
     * @param queryables one for each session, first the {@code covering} ones that can answer alone
     * @param drops for each of the queryables
     */
    public record QueryRoute(
            long version, List<Declaration> queryables, List<DropReport> drops, int covering, boolean isCommand) {}

    public final KeyExpr key;
    public @Nullable SampleRoute samples;
    public @Nullable QueryRoute queries;

    Resource(KeyExpr key) {
        this.key = key;
    }
}
