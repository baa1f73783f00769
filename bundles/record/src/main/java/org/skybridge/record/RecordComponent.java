package org.skybridge.record;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Descriptor;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;
import org.skybridge.api.RefusedException;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.types.MessageType;
import org.skybridge.api.types.Types;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.RouteInfo;
import org.skybridge.internal.core.Router;

/** {@code sky:record}. Every service that can be updated in flight is optional, so a recording goes on through that. */
@Component(
        service = RecordComponent.class,
        immediate = true,
        property = {
            "osgi.command.scope=sky",
            "osgi.command.function=record",
            "skybridge.command.usage=sky:record " + RecordCommand.USAGE,
            "service.description=" + RecordCommand.SUMMARY
        })
public final class RecordComponent {
    private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(3);

    private final Recorder recorder;

    @Reference(cardinality = ReferenceCardinality.OPTIONAL)
    private volatile @Nullable Types types;

    @Reference(cardinality = ReferenceCardinality.OPTIONAL)
    private volatile @Nullable Router router;

    @Reference(cardinality = ReferenceCardinality.OPTIONAL)
    private volatile @Nullable Links links;

    @Activate
    public RecordComponent(@Reference Loop loop, @Reference Buffers buffers) {
        recorder = new Recorder(buffers, loop, new RunningGateway());
    }

    @Descriptor(RecordCommand.SUMMARY)
    public String record(CommandSession session, @Descriptor(RecordCommand.USAGE) String... words)
            throws IOException, InterruptedException {
        return new RecordCommand(recorder)
                .run(Objects.requireNonNullElse(session.currentDir(), Path.of("")), List.of(words));
    }

    @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
    void bindRegistry(Registry registry) {
        recorder.bind(registry);
    }

    void unbindRegistry(Registry registry) {
        recorder.unbind(registry);
    }

    @Deactivate
    void deactivate() throws InterruptedException {
        recorder.stop(SHUTDOWN_TIMEOUT);
    }

    private final class RunningGateway implements GatewayView {
        @Override
        public @Nullable MessageType type(String name) {
            Types known = types;
            return known == null ? null : known.find(name);
        }

        @Override
        public List<RouteInfo> routes() {
            Router running = router;
            try {
                return running == null ? List.of() : running.routes();
            } catch (RefusedException stalled) {
                // The recording asks again later, so its samples need not wait for a stalled loop.
                return List.of();
            }
        }

        @Override
        public Set<String> deviceLinks() {
            Links running = links;
            if (running == null) {
                return Set.of();
            }
            try {
                Set<String> protocols = running.protocols().stream()
                        .filter(protocol -> protocol.has(ProtocolInfo.Trait.SERVES_DEVICES))
                        .map(ProtocolInfo::name)
                        .collect(Collectors.toSet());
                return running.plan().links().stream()
                        .filter(link -> protocols.contains(link.protocol()))
                        .map(LinkSpec::name)
                        .collect(Collectors.toSet());
            } catch (RefusedException stalled) {
                return Set.of();
            }
        }
    }
}
