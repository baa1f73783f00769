package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.lang.ref.WeakReference;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.Test;
import org.osgi.framework.Bundle;
import org.osgi.framework.wiring.BundleRevision;
import org.osgi.framework.wiring.BundleWire;
import org.osgi.framework.wiring.BundleWiring;
import org.skybridge.api.health.Health;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.FakeHealth;
import org.skybridge.testkit.Needs;

public class WiringIT extends OnFelix {
    private List<Bundle> product() {
        return Arrays.stream(context.getBundles())
                .filter(bundle -> bundle.getSymbolicName().startsWith("org.skybridge."))
                .toList();
    }

    @Test
    public void everyBundleOfTheProjectIsShippedAndStarts() throws Exception {
        try (var folders = Files.list(Needs.root().resolve("bundles"))) {
            for (Path folder : folders.filter(f -> Files.exists(f.resolve("bnd.bnd")))
                    .filter(f -> !f.getFileName().toString().startsWith("example."))
                    .toList()) {
                assertEquals(
                        folder.toString(),
                        Bundle.ACTIVE,
                        bundle(folder.getFileName().toString()).getState());
            }
        }
    }

    @Test
    public void onlyTheApiIsSharedBetweenProductBundles() {
        List<Bundle> others = new ArrayList<>(product());
        assertTrue(others.remove(bundle("api")));
        for (Bundle bundle : others) {
            BundleWiring wiring = bundle.adapt(BundleWiring.class);
            assertEquals(bundle + " exports", List.of(), wiring.getCapabilities(BundleRevision.PACKAGE_NAMESPACE));
            for (BundleWire wire : wiring.getRequiredWires(null)) {
                assertFalse(wire.toString(), others.contains(wire.getProvider().getBundle()));
            }
        }
    }

    @Test
    public void noBundleHoldsACopyOfAnothersClasses() {
        for (Bundle bundle : product()) {
            String own = "/" + bundle.getSymbolicName().replace('.', '/') + "/";
            for (URL entry : Collections.list(bundle.findEntries("org/skybridge", "*.class", true))) {
                boolean apiInternal =
                        bundle.equals(bundle("api")) && entry.getPath().startsWith("/org/skybridge/internal/");
                assertTrue(
                        bundle + " holds " + entry.getPath(),
                        apiInternal || entry.getPath().startsWith(own));
            }
        }
    }

    @Test
    public void theProtocolsKnowNoOsgiType() {
        for (String name : List.of("xrce", "zenoh", "dds", "frame")) {
            assertFalse(name, bundle(name).getHeaders().get("Import-Package").contains("org.osgi."));
        }
    }

    @Test
    public void theTestKitSharesTheApiWithTheBundles() {
        Health health = new FakeHealth();
        assertEquals(
                bundle("api"),
                org.osgi.framework.FrameworkUtil.getBundle(health.drops("none").getClass()));
    }

    @Test
    public void anUpdateFreesTheOldClassLoader() throws Exception {
        WeakReference<ClassLoader> old =
                new WeakReference<>(bundle("shell").adapt(BundleWiring.class).getClassLoader());
        assertTrue(gogo("sky:help").contains("sky:doctor"));
        update("shell");
        Await.until("the old class loader to go", () -> {
            System.gc();
            return old.get() == null;
        });
        assertTrue(gogo("sky:help").contains("sky:doctor"));
    }
}
