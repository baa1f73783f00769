package org.skybridge.bench;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.felix.framework.Felix;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;

/** The floor for start-up and memory: Felix with the given bundles. Its arguments are a cache folder, then the jars. */
public final class BareFelix {
    private BareFelix() {}

    public static void main(String[] args) throws BundleException, InterruptedException {
        Felix felix = new Felix(Map.of(Constants.FRAMEWORK_STORAGE, args[0]));
        felix.start();
        List<Bundle> bundles = new ArrayList<>();
        for (String jar : List.of(args).subList(1, args.length)) {
            bundles.add(
                    felix.getBundleContext().installBundle(Path.of(jar).toUri().toString()));
        }
        for (Bundle bundle : bundles) {
            bundle.start();
        }
        System.out.println("{\"event\":\"ready\",\"t_ns\":" + System.nanoTime() + "}");
        felix.waitForStop(0);
    }
}
