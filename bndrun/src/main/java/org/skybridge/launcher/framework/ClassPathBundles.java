package org.skybridge.launcher.framework;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.connect.ConnectContent;
import org.osgi.framework.connect.ConnectModule;
import org.osgi.framework.connect.ModuleConnector;
import org.osgi.framework.wiring.BundleWiring;

/**
 * Lets the core bundles begin their lives in the launcher's class loader, through OSGi Connect. Java's class archive
 * covers lambdas only for that loader, and linking them anew would take a sixth of the launch. After {@link #seal}, a
 * bundle that is updated or refreshed gets a loader of its own, as in any framework.
 */
final class ClassPathBundles implements ModuleConnector {
    private final Map<String, Path> jarsByLocation = new ConcurrentHashMap<>();
    private volatile boolean sealed;

    /** The jars that the launcher's manifest puts on the class path. They must include all that they import. */
    static List<Path> listedIn(Path launcher) throws IOException {
        try (JarFile jar = new JarFile(launcher.toFile(), false)) {
            return Stream.of(jar.getManifest()
                            .getMainAttributes()
                            .getValue(Attributes.Name.CLASS_PATH)
                            .split(" +"))
                    .map(entry -> launcher.resolveSibling(entry).normalize())
                    .toList();
        }
    }

    void add(String location, Path jar) {
        jarsByLocation.put(location, jar);
    }

    /** Takes the resolved bundles. Each must have the shared loader before any may have another. */
    void seal(Collection<Bundle> bundles) {
        for (Bundle bundle : bundles) {
            BundleWiring wiring = bundle.adapt(BundleWiring.class);
            if (wiring != null && jarsByLocation.containsKey(bundle.getLocation())) {
                wiring.getClassLoader();
            }
        }
        sealed = true;
    }

    @Override
    public void initialize(File storage, Map<String, String> configuration) {}

    @Override
    public Optional<ConnectModule> connect(String location) {
        Path jar = sealed ? null : jarsByLocation.get(location);
        return jar == null ? Optional.empty() : Optional.of(() -> new Content(new JarFile(jar.toFile(), false)));
    }

    @Override
    public Optional<BundleActivator> newBundleActivator() {
        return Optional.empty();
    }

    private final class Content implements ConnectContent {
        private final JarFile jar;

        Content(JarFile jar) {
            this.jar = jar;
        }

        /** With none, the framework reads the manifest. */
        @Override
        public Optional<Map<String, String>> getHeaders() {
            return Optional.empty();
        }

        @Override
        public Iterable<String> getEntries() {
            return jar.stream().map(JarEntry::getName).toList();
        }

        @Override
        public Optional<ConnectEntry> getEntry(String path) {
            JarEntry entry = jar.getJarEntry(path);
            return entry == null ? Optional.empty() : Optional.of(new Entry(jar, entry));
        }

        @Override
        public Optional<ClassLoader> getClassLoader() {
            return sealed ? Optional.empty() : Optional.of(ClassLoader.getSystemClassLoader());
        }

        @Override
        public void open() {}

        @Override
        public void close() throws IOException {
            jar.close();
        }
    }

    private record Entry(JarFile jar, JarEntry entry) implements ConnectContent.ConnectEntry {
        @Override
        public String getName() {
            return entry.getName();
        }

        @Override
        public long getContentLength() {
            return entry.getSize();
        }

        @Override
        public long getLastModified() {
            return 0;
        }

        @Override
        public InputStream getInputStream() throws IOException {
            return jar.getInputStream(entry);
        }
    }
}
