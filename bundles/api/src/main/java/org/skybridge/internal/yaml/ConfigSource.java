package org.skybridge.internal.yaml;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;

/** Where the configuration comes from. */
public sealed interface ConfigSource {
    /** The top value; if there is none, the reason has been reported. */
    Optional<YamlValue> parse(FileSnapshot files, ErrorList problems);

    /** What messages call it. */
    String name();

    /** A gateway file, by its absolute path. */
    record File(Path path) implements ConfigSource {
        @Override
        public Optional<YamlValue> parse(FileSnapshot files, ErrorList problems) {
            String text = files.read(path);
            return new YamlDocument(path, problems).parse(text);
        }

        @Override
        public String name() {
            return path.toString();
        }
    }

    /** The text itself. Its paths are relative to the working folder. */
    record Text(String name, String yaml) implements ConfigSource {
        public Text(String yaml) {
            this("configuration", yaml);
        }

        @Override
        public Optional<YamlValue> parse(FileSnapshot files, ErrorList problems) {
            FileSnapshot.checkSize(name, yaml.length());
            return new YamlDocument(name, name, workingFolder(), problems).parse(yaml);
        }
    }

    /** Text that is made anew from other files at each reading, as an {@link Importer} does. */
    record Converted(String name, Function<FileSnapshot, String> conversion) implements ConfigSource {
        @Override
        public Optional<YamlValue> parse(FileSnapshot files, ErrorList problems) {
            return new Text(name, conversion.apply(files)).parse(files, problems);
        }
    }

    static ConfigSource file(String path) {
        return new File(resolve(workingFolder(), path));
    }

    /** The source that a pair of properties names, if either is set. */
    static Optional<ConfigSource> of(@Nullable Object file, @Nullable Object yaml) {
        if (file != null && yaml != null) {
            throw new RefusedException("the configuration has both 'file' and 'yaml'; give one");
        }
        if (file != null) {
            return Optional.of(file(file.toString()));
        }
        return Optional.ofNullable(yaml).map(text -> new Text(text.toString()));
    }

    /** Resolves a path that a user wrote. It keeps {@code ..}, whose meaning depends on symbolic links. */
    static Path resolve(Path folder, String path) {
        if (path.isEmpty()) {
            throw new RefusedException("the path is empty");
        }
        try {
            if (path.equals("~") || path.startsWith("~/")) {
                String home = Objects.requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home"));
                return Path.of(home, path.substring(1));
            }
            return folder.resolve(path.startsWith("./") ? path.replaceFirst("^\\./+", "") : path);
        } catch (InvalidPathException e) {
            throw new RefusedException("'" + path + "' is not a path: " + e.getReason(), e);
        }
    }

    private static Path workingFolder() {
        return Path.of("").toAbsolutePath();
    }
}
