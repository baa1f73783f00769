package org.skybridge.itest;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.osgi.framework.BundleActivator;

/** Makes variants of bundles. */
public final class Jars {
    private Jars() {}

    /** A bundle of one class, which may use the framework and the packages named. */
    public static Path ofActivator(Class<? extends BundleActivator> type, String imports, Path target)
            throws IOException {
        Manifest manifest = new Manifest();
        Map.of(
                        "Manifest-Version",
                        "1.0",
                        "Bundle-ManifestVersion",
                        "2",
                        "Bundle-SymbolicName",
                        type.getSimpleName(),
                        "Bundle-Activator",
                        type.getName(),
                        "Import-Package",
                        "org.osgi.framework," + imports)
                .forEach(manifest.getMainAttributes()::putValue);
        String entry = type.getName().replace('.', '/') + ".class";
        try (InputStream in = type.getResourceAsStream("/" + entry);
                JarOutputStream out = new JarOutputStream(Files.newOutputStream(target), manifest)) {
            out.putNextEntry(new JarEntry(entry));
            in.transferTo(out);
        }
        return target;
    }

    /** Copies a jar, with these manifest headers set. */
    public static Path withHeaders(Path source, Path target, Map<String, String> headers) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JarFile in = new JarFile(source.toFile())) {
            Manifest manifest = in.getManifest();
            headers.forEach(manifest.getMainAttributes()::putValue);
            try (JarOutputStream out = new JarOutputStream(bytes, manifest)) {
                for (JarEntry entry : Collections.list(in.entries())) {
                    if (!entry.getName().equals(JarFile.MANIFEST_NAME)) {
                        out.putNextEntry(new JarEntry(entry.getName()));
                        in.getInputStream(entry).transferTo(out);
                    }
                }
            }
        }
        return Files.write(target, bytes.toByteArray());
    }
}
