package org.skybridge.bridge;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.osgi.framework.BundleContext;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.internal.yaml.ConfigSource;
import org.skybridge.internal.yaml.Importer;

/** Finds an {@link Importer} for each conversion and keeps none, so that its bundle can be replaced. */
record Importers(BundleContext context) {
    static final String MAVLINK_ROUTER = "mavlink-router";

    Importer named(String program) {
        return (arguments, files, warnings) -> {
            try {
                for (ServiceReference<Importer> reference :
                        context.getServiceReferences(Importer.class, "(" + Importer.KEY + "=" + program + ")")) {
                    Importer importer = context.getService(reference);
                    try {
                        if (importer != null) {
                            return importer.toGatewayFile(arguments, files, warnings);
                        }
                    } finally {
                        context.ungetService(reference);
                    }
                }
            } catch (InvalidSyntaxException e) {
                throw new RefusedException("'" + program + "' is no program's name", e);
            }
            throw new RefusedException("no bundle reads the configuration of " + program);
        };
    }

    /** What the launcher asks to be converted, if anything. Each warning is given once while it stands. */
    Optional<ConfigSource> launched(Consumer<String> warnings) {
        String words = context.getProperty("skybridge.import");
        if (words == null) {
            return Optional.empty();
        }
        List<String> command = List.of(words.split("\0", -1));
        Set<String> given = new HashSet<>();
        return Optional.of(new ConfigSource.Converted("the configuration of " + command.get(0), files -> {
            List<String> standing = new ArrayList<>();
            String yaml = named(command.get(0)).toGatewayFile(command.subList(1, command.size()), files, standing::add);
            given.retainAll(standing);
            standing.stream().filter(given::add).forEach(warnings);
            return yaml;
        }));
    }

    /** mavlink-router's arguments for a file that starts with a section, as no gateway file does. A config.d beside it counts. */
    static Optional<List<String>> argumentsForIni(Path file) {
        try {
            boolean isIni = new String(UserFiles.read(file, 1), StandardCharsets.UTF_8)
                    .replace("\uFEFF", "")
                    .lines()
                    .map(String::strip)
                    .filter(line -> !line.isEmpty() && !line.startsWith("#") && !line.startsWith(";"))
                    .limit(1)
                    .anyMatch(line -> line.matches("(?i)\\[\\s*(General|\\w+Endpoint)\\b.*"));
            Path folder = file.resolveSibling("config.d");
            return Optional.of(
                            Files.isDirectory(folder)
                                    ? List.of("-c", file.toString(), "-d", folder.toString())
                                    : List.of("-c", file.toString()))
                    .filter(unused -> isIni);
        } catch (IOException unreadable) {
            // Reading it as a gateway file says why.
            return Optional.empty();
        }
    }
}
