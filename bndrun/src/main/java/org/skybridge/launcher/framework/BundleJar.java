package org.skybridge.launcher.framework;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.osgi.framework.Constants;

/** Finds bundles' jars, and reads their names. */
final class BundleJar {
    private BundleJar() {}

    /** Sorted by name. Hidden files are left out, since a copy that is under way often has such a name. */
    static List<Path> listIn(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.filter(BundleJar::isJar).sorted().toList();
        }
    }

    private static boolean isJar(Path file) {
        String name = file.getFileName().toString().toLowerCase(Locale.ROOT);
        return name.endsWith(".jar") && !name.startsWith(".") && Files.isRegularFile(file);
    }

    static String symbolicName(Path jar) throws IOException {
        try (JarFile file = new JarFile(jar.toFile(), false)) {
            String header = file.getManifest() == null
                    ? null
                    : file.getManifest().getMainAttributes().getValue(Constants.BUNDLE_SYMBOLICNAME);
            String name = header == null ? "" : header.replaceFirst(";.*", "").strip();
            if (!name.matches("[\\w.-]+")) {
                throw new IOException("its manifest has no valid Bundle-SymbolicName");
            }
            return name;
        }
    }
}
