package org.skybridge.itest;

import java.util.concurrent.Semaphore;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;

/** A plug-in whose start never returns unless it is interrupted. */
public final class SleepingActivator implements BundleActivator {
    @Override
    public void start(BundleContext context) throws InterruptedException {
        new Semaphore(0).acquire();
    }

    @Override
    public void stop(BundleContext context) {}
}
