package org.skybridge.record.replay;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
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
    private final CountDownLatch ended = new CountDownLatch(1);
    private volatile @Nullable Thread playing;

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
        playing = Thread.currentThread();
        try {
            return replay.run(arguments, System.getenv());
        } finally {
            playing = null;
            ended.countDown();
        }
    }

    /** A signal stops the framework. The replay ends first, or it would report the services that it loses. */
    @Deactivate
    void deactivate() throws InterruptedException {
        Thread thread = playing;
        if (thread != null) {
            thread.interrupt();
            boolean unused = ended.await(2, TimeUnit.SECONDS);
        }
    }
}
