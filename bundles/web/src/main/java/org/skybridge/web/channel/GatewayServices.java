package org.skybridge.web.channel;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.types.MessageType;
import org.skybridge.api.types.Types;
import org.skybridge.internal.core.FindingSource;
import org.skybridge.internal.core.GatewayFile;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.Recorder;
import org.skybridge.internal.core.Router;

/** The services that viewers read. Each but the loop is null while its bundle is being replaced, so nobody keeps one. */
public record GatewayServices(
        Loop loop,
        @Nullable Registry registry,
        @Nullable Router router,
        @Nullable Links links,
        @Nullable Types types,
        @Nullable GatewayFile file,
        @Nullable Recorder recorder,
        List<FindingSource> findingSources) {

    /** What decodes a protocol's whole frames, such as MAVLink's. Only the page can show those, as they are not CDR. */
    public @Nullable MessageType frameType(String name) {
        return links == null ? null : links.frameType(name);
    }

    public @Nullable MessageType type(String name) {
        return types == null ? null : types.find(name);
    }
}
