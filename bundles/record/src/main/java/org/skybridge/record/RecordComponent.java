package org.skybridge.record;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Descriptor;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceRegistration;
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
import org.skybridge.api.plan.Commands;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.topic.Topic;
import org.skybridge.api.types.MessageType;
import org.skybridge.api.types.Types;
import org.skybridge.internal.core.CallFollower;
import org.skybridge.internal.core.CallObserver;
import org.skybridge.internal.core.FindingSource;
import org.skybridge.internal.core.Handover;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.Recorder;
import org.skybridge.internal.core.RouteInfo;
import org.skybridge.internal.core.Router;
import org.skybridge.internal.yaml.FileSnapshot;
import org.skybridge.internal.yaml.Section;
import org.skybridge.internal.yaml.YamlValue;
import org.skybridge.record.capture.BlackBoxSettings;
import org.skybridge.record.capture.GatewayView;
import org.skybridge.record.capture.OwnFiles;
import org.skybridge.record.capture.Recording;

/**
 * {@code sky:record} and the key {@code record}. Nothing of this bundle is loaded until one of them is used. Every service
 * that can be updated in flight is optional, so a recording goes on through that.
 */
@Component(
        service = {RecordComponent.class, Section.class},
        property = {
            Section.KEY + "=record",
            "osgi.command.scope=sky",
            "osgi.command.function=record",
            "skybridge.command.usage=sky:record " + RecordCommand.USAGE,
            "service.description=" + RecordCommand.SUMMARY
        })
public final class RecordComponent implements Section {
    private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(3);

    private final BundleContext context;
    private final Handover handover;
    private final GatewayRecorder recorder;
    private @Nullable ServiceRegistration<?> inUse;
    private boolean deactivated;

    @Reference(cardinality = ReferenceCardinality.OPTIONAL)
    private volatile @Nullable Types types;

    @Reference(cardinality = ReferenceCardinality.OPTIONAL)
    private volatile @Nullable Router router;

    @Reference(cardinality = ReferenceCardinality.OPTIONAL)
    private volatile @Nullable Links links;

    @Activate
    public RecordComponent(
            BundleContext context, @Reference Loop loop, @Reference Buffers buffers, @Reference Handover handover) {
        this.context = context;
        this.handover = handover;
        recorder = new GatewayRecorder(new Recording.Context(loop, buffers, new RunningGateway()), handover);
    }

    @Descriptor(RecordCommand.SUMMARY)
    public String record(CommandSession session, @Descriptor(RecordCommand.USAGE) String... words)
            throws InterruptedException {
        if (List.of(words).contains("start")) {
            stayInUse();
        }
        return new RecordCommand(recorder)
                .run(Objects.requireNonNullElse(session.currentDir(), Path.of("")), List.of(words));
    }

    @Override
    public Runnable read(YamlValue value, FileSnapshot files) {
        Optional<BlackBoxSettings> read = BlackBoxSettings.read(value);
        return () -> read.ifPresent(this::apply);
    }

    private synchronized void apply(BlackBoxSettings settings) {
        if (deactivated) {
            return;
        }
        stayInUse();
        Links running = links;
        recorder.runBlackBox(
                settings,
                running == null ? Commands.DEFAULT : running.plan().commands(),
                new OwnFiles(settings.folder(), gatewayName()));
    }

    @Override
    public void remove() {
        recorder.stopBlackBox();
    }

    /** In a framework that is not the launcher's, the gateway file stands for the gateway. */
    private String gatewayName() {
        String name = context.getProperty("skybridge.name");
        return name != null ? name : String.valueOf(context.getProperty("skybridge.file"));
    }

    /** Gogo lets go of a command's service after each call, which would end the recording. So it holds its own. */
    private synchronized void stayInUse() {
        if (inUse == null) {
            context.getService(context.getServiceReference(RecordComponent.class));
            inUse = context.registerService(
                    new String[] {Recorder.class.getName(), FindingSource.class.getName()}, recorder, null);
        }
    }

    @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
    void bindRegistry(Registry registry) {
        recorder.bind(registry);
    }

    void unbindRegistry(Registry registry) {
        recorder.unbind(registry);
    }

    @Deactivate
    synchronized void deactivate() throws InterruptedException {
        deactivated = true;
        if (inUse != null) {
            inUse.unregister();
        }
        recorder.close(SHUTDOWN_TIMEOUT);
    }

    private final class RunningGateway implements GatewayView {
        @Override
        public @Nullable MessageType type(TopicId id, String name, int bytes) {
            Types known = types;
            return known == null ? null : known.layoutOf(id, name, bytes);
        }

        @Override
        public List<RouteInfo> routes() {
            return ask(router, Router::routes, List.of());
        }

        @Override
        public Set<String> offers() {
            return ask(
                    router,
                    running -> running.offers().values().stream()
                            .flatMap(List::stream)
                            .map(Topic::name)
                            .collect(Collectors.toSet()),
                    Set.of());
        }

        @Override
        public Set<String> deviceLinks() {
            return ask(
                    links,
                    running -> {
                        Set<String> protocols = running.protocols().stream()
                                .filter(protocol -> protocol.has(ProtocolInfo.Trait.SERVES_DEVICES))
                                .map(ProtocolInfo::name)
                                .collect(Collectors.toSet());
                        return running.plan().links().stream()
                                .filter(link -> protocols.contains(link.protocol()))
                                .map(LinkSpec::name)
                                .collect(Collectors.toSet());
                    },
                    Set.of());
        }

        /** The framework's own context registers it, since this bundle's services end with the bundle. */
        @Override
        public void showCalls(CallFollower calls) {
            BundleContext framework =
                    context.getBundle(Constants.SYSTEM_BUNDLE_ID).getBundleContext();
            handover.leave(calls.name, framework.registerService(CallObserver.class, calls, null));
        }

        @Override
        public void stopShowingCalls(CallFollower calls) {
            if (handover.collect(calls.name) instanceof ServiceRegistration<?> registration) {
                registration.unregister();
            }
        }

        /** The recording asks again later, so its samples need not wait for a service that is away, or a stalled loop. */
        private <S, T> T ask(@Nullable S service, Function<S, T> question, T otherwise) {
            try {
                return service == null ? otherwise : question.apply(service);
            } catch (RefusedException stalled) {
                return otherwise;
            }
        }
    }
}
