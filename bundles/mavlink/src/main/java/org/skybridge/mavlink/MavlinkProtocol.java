package org.skybridge.mavlink;

import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Component;
import org.skybridge.api.RefusedException;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.route.FramePort;
import org.skybridge.api.types.MessageType;
import org.skybridge.api.wire.Framing;
import org.skybridge.mavlink.dialect.Dialect;
import org.skybridge.mavlink.dialect.Message;
import org.skybridge.mavlink.routing.LinkOptions;
import org.skybridge.mavlink.routing.MavlinkEngine;
import org.skybridge.mavlink.routing.MavlinkNetwork;

/** {@code protocol: mavlink}. It loads nothing until a file has such a link. */
@Component(service = {Protocol.class, MavlinkProtocol.class})
public final class MavlinkProtocol implements Protocol {
    /** The options by which a link's engine finds the dialect that its routes were checked against. */
    private static final String FILES = "dialects";

    private static final String VERSION = "dialects_version";

    private @Nullable Dialect latest;
    private volatile @Nullable Dialect inUse;
    private @Nullable MavlinkNetwork network;

    @Override
    public ProtocolInfo info() {
        return new ProtocolInfo(
                "mavlink", Set.of(ProtocolInfo.Trait.FORWARDS_FRAMES), LinkOptions.KEYS, Framing.MAVLINK);
    }

    @Override
    public void checkOption(String key, String value) {
        LinkOptions unused = LinkOptions.of(Map.of(key, value));
    }

    @Override
    public Messages messages(List<Path> definitions) {
        Dialect dialect = dialect(definitions);
        Set<String> names = new HashSet<>(Set.of(Message.COMMANDS));
        Set<String> essential = new HashSet<>(names);
        for (Message message : dialect.messages()) {
            names.add(message.layout().name());
            if (message.kind() == FramePort.Kind.ESSENTIAL) {
                essential.add(message.layout().name());
                essential.add(String.valueOf(message.layout().id()));
            }
        }
        String files = definitions.stream().map(Path::toString).collect(Collectors.joining("\n"));
        return new Messages(
                names, essential, dialect.hasXml() ? Map.of(FILES, files, VERSION, dialect.version()) : Map.of());
    }

    private synchronized Dialect dialect(List<Path> files) {
        if (latest == null || !latest.isCurrent(files)) {
            latest = new Dialect(files);
        }
        return latest;
    }

    @Override
    public @Nullable MessageType frameType(String name) {
        Dialect dialect = inUse;
        return dialect == null ? null : dialect.type(name);
    }

    @Override
    public Function<LinkContext, Engine> prepare(LinkSpec link, Map<String, String> environment) {
        LinkOptions options = LinkOptions.of(link.options());
        if (options.standby() && options.group().isEmpty()) {
            throw new RefusedException(
                    "a standby link needs a 'group', which it shares with the link that it stands in for");
        }
        Dialect dialect = dialect(
                link.options().getOrDefault(FILES, "").lines().map(Path::of).toList());
        return context -> {
            inUse = dialect;
            return new MavlinkEngine(context, network(), dialect, options);
        };
    }

    /** On the loop. */
    public MavlinkNetwork network() {
        if (network == null) {
            network = new MavlinkNetwork();
        }
        return network;
    }
}
