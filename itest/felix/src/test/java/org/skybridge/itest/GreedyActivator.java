package org.skybridge.itest;

import java.util.ArrayList;
import java.util.List;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;

/** A plug-in whose start fills the heap, and swallows the error. */
public final class GreedyActivator implements BundleActivator {
    @Override
    public void start(BundleContext context) {
        List<byte[]> hoard = new ArrayList<>();
        try {
            for (int mebibytes = 0; mebibytes < 1024; mebibytes++) {
                hoard.add(new byte[1 << 20]);
            }
        } catch (OutOfMemoryError e) {
            System.err.println("survived with " + hoard.size() + " MiB");
        }
    }

    @Override
    public void stop(BundleContext context) {}
}
