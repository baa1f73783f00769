package org.skybridge.api.plan;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One link of a gateway file.
 *
 * @param at its address, then its fallbacks; empty for a protocol that opens its own sockets
 * @param namespace goes before its devices' topic names, with {@code {key}} for the device's key and {@code {address}} for its host or serial port; or empty
 * @param options the protocol's own keys; a list's items are joined by semicolons
 */
public record LinkSpec(
        String name,
        String protocol,
        List<LinkUri> at,
        @Nullable Integer domain,
        String namespace,
        Map<String, String> options) {
    public LinkSpec {
        at = List.copyOf(at);
        options = Map.copyOf(options);
    }
}
