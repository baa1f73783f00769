package org.skybridge.record.replay;

import java.nio.file.Path;
import java.util.List;
import java.util.function.ToIntFunction;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.types.Types;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.Router;

/** The program {@code replay}. */
@Component(property = "skybridge.program=replay")
public final class ReplayComponent implements ToIntFunction<List<String>> {
    private final Replay replay;

    @Activate
    public ReplayComponent(
            BundleContext context,
            @Reference Links links,
            @Reference Registry registry,
            @Reference Loop loop,
            @Reference Router router,
            @Reference Types types) {
        replay = new Replay(
                links,
                registry,
                loop,
                types,
                Path.of(context.getProperty("skybridge.state")),
                router::routes,
                System.out,
                System.err);
    }

    @Override
    public int applyAsInt(List<String> arguments) {
        return replay.run(arguments, System.getenv());
    }
}
