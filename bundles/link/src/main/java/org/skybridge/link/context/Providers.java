package org.skybridge.link.context;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Framing;
import org.skybridge.api.wire.Medium;
import org.skybridge.api.wire.Transport;
import org.skybridge.internal.text.Words;

/** The protocols, transports and framings that are installed now. Any thread reads them; the loop changes them. */
public final class Providers {
    private static final Map<String, Medium> FRAMING_ALIASES = Map.of("serial", Medium.SERIAL, "stream", Medium.STREAM);

    public final List<Protocol> protocols = new CopyOnWriteArrayList<>();
    public final List<Transport> transports = new CopyOnWriteArrayList<>();
    public final List<Framing> framings = new CopyOnWriteArrayList<>();

    public @Nullable Protocol protocol(String name) {
        return newest(protocols, protocol -> protocol.info().name().equals(name));
    }

    public @Nullable Transport transport(String scheme) {
        return newest(transports, transport -> transport.schemes().contains(scheme));
    }

    public @Nullable Framing framing(String name) {
        return newest(framings, framing -> framing.name().equals(name));
    }

    private static <T> @Nullable T newest(List<T> providers, Predicate<T> wanted) {
        return providers.stream()
                .filter(wanted)
                .reduce((earlier, later) -> later)
                .orElse(null);
    }

    public Protocol requireProtocol(String name) {
        Protocol protocol = protocol(name);
        if (protocol == null) {
            List<String> names = protocols.stream().map(p -> p.info().name()).toList();
            throw new RefusedException(Words.unknown("protocol", name, names));
        }
        return protocol;
    }

    public List<LinkAddress> addresses(ProtocolInfo protocol, List<LinkUri> uris) {
        return uris.stream().map(uri -> address(protocol, uri)).toList();
    }

    /** Checks an address for a protocol, and works out what the link needs to know of it. Off the loop. */
    public LinkAddress address(ProtocolInfo protocol, LinkUri uri) {
        if (protocol.has(ProtocolInfo.Trait.OWN_SOCKETS)) {
            throw new RefusedException("a " + protocol.name() + " link has no address");
        }
        Transport transport = transport(uri.scheme());
        if (transport == null) {
            List<String> schemes =
                    transports.stream().flatMap(t -> t.schemes().stream()).toList();
            throw new RefusedException(Words.unknown("scheme", uri.scheme(), schemes));
        }
        if (protocol.has(ProtocolInfo.Trait.DIALS) && uri.scheme().endsWith("-listen")) {
            throw new RefusedException(
                    "a " + protocol.name() + " link connects to its peer, and cannot listen at " + uri);
        }
        LinkAddress.candidates(uri).forEach(transport::check);
        String asked = uri.parameters().getOrDefault("framing", "").toLowerCase(Locale.ROOT);
        Medium medium = transport.medium();
        if (protocol.has(ProtocolInfo.Trait.FORWARDS_FRAMES)) {
            if (!asked.isEmpty() && !asked.equals(protocol.serialFraming()) && !FRAMING_ALIASES.containsKey(asked)) {
                throw new RefusedException(
                        protocol.name() + " has one framing on every medium; leave out framing=" + asked);
            }
            return new LinkAddress(uri, medium, protocol.serialFraming(), pace(uri));
        }
        if (medium == Medium.DATAGRAM) {
            if (!asked.isEmpty()) {
                throw new RefusedException(uri.scheme() + " carries whole frames, and takes no framing");
            }
            return new LinkAddress(uri, medium, "", pace(uri));
        }
        if (asked.isEmpty() || FRAMING_ALIASES.containsKey(asked)) {
            medium = FRAMING_ALIASES.getOrDefault(asked, medium);
            return new LinkAddress(
                    uri, medium, medium == Medium.SERIAL ? protocol.serialFraming() : Framing.LENGTH_PREFIX, pace(uri));
        }
        if (framing(asked) == null) {
            Set<String> valid = new HashSet<>(FRAMING_ALIASES.keySet());
            framings.forEach(framing -> valid.add(framing.name()));
            throw new RefusedException(Words.unknown("framing", asked, valid));
        }
        return new LinkAddress(uri, asked.equals(protocol.serialFraming()) ? Medium.SERIAL : medium, asked, pace(uri));
    }

    private static long pace(LinkUri uri) {
        String baud = uri.parameters().get("pace");
        if (baud == null) {
            return LinkAddress.PORT_PACE;
        }
        if (baud.equalsIgnoreCase("off")) {
            return 0;
        }
        if (!baud.matches("[1-9][0-9]{2,10}")) {
            throw new RefusedException("pace=" + baud + " is neither a baud rate of 100 or more, nor 'off'");
        }
        return Long.parseLong(baud) / 10;
    }
}
