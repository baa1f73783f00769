package org.skybridge.internal.yaml;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.support.UserFiles;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/** The files that one compilation read, as it read them. */
public final class FileSnapshot {
    public static final int MAX_BYTES = 1 << 20;
    private static final int MAX_FILES = 64;

    /** Empty for a file that could not be read. */
    private final Map<Path, Optional<String>> texts = new LinkedHashMap<>();

    private final Map<Path, Function<Path, String>> loaders = new HashMap<>();

    public String read(Path file) {
        return read(file, FileSnapshot::load);
    }

    /** For what is not YAML, such as a folder's list of files. The loader throws {@link RefusedException}. */
    public String read(Path file, Function<Path, String> loader) {
        if (!texts.containsKey(file) && texts.size() == MAX_FILES) {
            throw new RefusedException("a configuration has at most " + MAX_FILES + " files");
        }
        loaders.putIfAbsent(file, loader);
        return texts.computeIfAbsent(file, unread -> Optional.empty()).orElseGet(() -> {
            String text = loader.apply(file);
            texts.put(file, Optional.of(text));
            return text;
        });
    }

    /** The paths that were asked for. Unreadable ones are included, since they may appear later. */
    public Set<Path> files() {
        return Set.copyOf(texts.keySet());
    }

    /** Whether each file still holds what was read. */
    public boolean isCurrent() {
        return texts.entrySet().stream().allMatch(file -> file.getValue().equals(tryLoad(file.getKey())));
    }

    static void checkSize(String name, long size) {
        if (size > MAX_BYTES) {
            throw new RefusedException(name + ": is larger than " + MAX_BYTES + " bytes");
        }
    }

    private Optional<String> tryLoad(Path file) {
        try {
            return Optional.ofNullable(loaders.get(file)).map(loader -> loader.apply(file));
        } catch (RefusedException unreadable) {
            return Optional.empty();
        }
    }

    private static String load(Path file) {
        try (Reader reader = new YamlUnicodeReader(new ByteArrayInputStream(UserFiles.read(file, MAX_BYTES >> 20)))) {
            StringWriter text = new StringWriter();
            reader.transferTo(text);
            return text.toString();
        } catch (CharacterCodingException e) {
            throw new RefusedException(file + ": is not UTF-8 text; save it as UTF-8", e);
        } catch (IOException e) {
            throw new RefusedException(file + ": " + UserFiles.reason(e), e);
        }
    }
}
