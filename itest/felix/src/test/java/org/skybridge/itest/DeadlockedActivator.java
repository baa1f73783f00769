package org.skybridge.itest;

import java.util.concurrent.Semaphore;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;

/** A plug-in whose start never returns, and ignores interrupts. */
public final class DeadlockedActivator implements BundleActivator {
    @Override
    public void start(BundleContext context) {
        new Semaphore(0).acquireUninterruptibly();
    }

    @Override
    public void stop(BundleContext context) {}
}
