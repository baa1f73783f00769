package org.skybridge.itest;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.wire.Medium;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.Transport;

/** A plug-in that does all it should not: its transport throws or hangs, and its readers throw, block or never read. */
public final class Unruly implements BundleActivator, Transport {
    @Override
    public void start(BundleContext context) {
        context.registerService(Transport.class, this, null);
        Registry registry = context.getService(context.getServiceReference(Registry.class));
        TopicId topic = TopicId.toLocal("/healthy/out/reliable");
        registry.subscribe(topic, "idle").reserve(4096);
        registry.subscribe(topic, "throwing").onPublish(() -> {
            throw new StackOverflowError("unruly callback throws");
        });
        registry.subscribe(topic, "blocking").onPublish(() -> {
            System.err.println("unruly callback blocks");
            new Semaphore(0).acquireUninterruptibly();
        });
    }

    @Override
    public void stop(BundleContext context) {
        throw new IllegalStateException("unruly stop");
    }

    @Override
    public Set<String> schemes() {
        return Set.of("unruly");
    }

    @Override
    public Medium medium() {
        return Medium.STREAM;
    }

    @Override
    public void check(LinkUri uri) {}

    @Override
    public Port open(LinkUri uri) throws IOException {
        if (uri.target().equals("/hangs")) {
            System.err.println("unruly open hangs");
            try {
                new CountDownLatch(1).await();
            } catch (InterruptedException e) {
                throw new InterruptedIOException();
            }
        }
        throw new AssertionError("unruly open");
    }
}
