package org.skybridge.mavlink.dropin;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.internal.yaml.FileSnapshot;

/** Reads {@code main.conf} and the files of {@code config.d} into one set of sections. */
final class ConfFiles {
    private static final Pattern SECTION = Pattern.compile("\\[\\s*+([^\\s\\]]++)\\s*+([^\\]]*+)]");
    /** mavlink-router reads a list up to the first character that is no digit, so such comments are in use. */
    private static final Pattern COMMENT = Pattern.compile("(^|\\s)[#;].*", Pattern.DOTALL);

    private final FileSnapshot files;
    private final Map<String, ConfSection> sections = new LinkedHashMap<>();
    private final List<Path> read = new ArrayList<>();

    ConfFiles(FileSnapshot files) {
        this.files = files;
    }

    List<Path> filesRead() {
        return read;
    }

    List<ConfSection> sections() {
        return List.copyOf(sections.values());
    }

    ConfSection section(String kind, String name, String place) {
        return sections.computeIfAbsent(
                (kind + " " + name).toLowerCase(Locale.ROOT), unused -> new ConfSection(kind, name, place));
    }

    /** A file that is absent is watched, since it may be written later. */
    void readFile(Path file, boolean required) {
        String text = files.read(file, path -> required || Files.exists(path) ? load(path) : "");
        if (!text.isEmpty()) {
            read.add(file);
        }
        ConfSection section = null;
        int number = 0;
        for (String written : text.lines().toList()) {
            String place = file + ":" + ++number;
            String line = COMMENT.matcher(written.replace('\u00A0', ' '))
                    .replaceFirst("")
                    .strip();
            if (line.isEmpty()) {
                continue;
            }
            Matcher heading = SECTION.matcher(line);
            int equals = line.indexOf('=');
            if (heading.matches()) {
                section = section(heading.group(1), heading.group(2).strip(), place);
            } else if (equals <= 0 || line.startsWith("[")) {
                throw new RefusedException(place + ": expected [Section] or Key = value");
            } else if (section == null) {
                throw new RefusedException(place + ": a section such as [General] must come before the first key");
            } else {
                section.put(
                        line.substring(0, equals).strip(),
                        line.substring(equals + 1).strip(),
                        place);
            }
        }
    }

    /** Every file counts, whatever its name, but for the hidden files and backups that editors leave. */
    void readFolder(Path folder) {
        files.read(folder, ConfFiles::list).lines().forEach(name -> readFile(folder.resolve(name), true));
    }

    private static String list(Path folder) {
        if (!Files.exists(folder)) {
            return "";
        }
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.filter(Files::isRegularFile)
                    .map(file -> String.valueOf(file.getFileName()))
                    .filter(name -> !name.startsWith(".") && !name.endsWith("~"))
                    .sorted()
                    .collect(Collectors.joining("\n"));
        } catch (IOException e) {
            throw new RefusedException(folder + ": " + UserFiles.reason(e), e);
        }
    }

    /** Comments may be in any encoding, as mavlink-router reads bytes. */
    private static String load(Path file) {
        try {
            String text = new String(UserFiles.read(file, 1), StandardCharsets.UTF_8);
            if (text.contains("\0")) {
                throw new RefusedException(file + ": is not UTF-8 text; save it as UTF-8");
            }
            return text.replace("\uFEFF", "");
        } catch (IOException e) {
            throw new RefusedException(file + ": " + UserFiles.reason(e), e);
        }
    }
}
