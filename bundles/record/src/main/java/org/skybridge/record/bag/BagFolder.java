package org.skybridge.record.bag;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the files of a recording. */
public final class BagFolder {
    private static final Pattern RECORDING = Pattern.compile("(?i)[^.].*\\.(mcap|db3|ulg)(\\.zstd?)?");
    private static final Pattern NUMBER = Pattern.compile("\\d{1,20}");
    static final String METADATA = "metadata.yaml";

    private BagFolder() {}

    /** Each path is a file, or a folder whose recordings count in the order of their names, with {@code _9} before {@code _10}. */
    public static List<Path> files(List<Path> given) throws IOException {
        List<Path> files = new ArrayList<>();
        for (Path path : given) {
            if (path.endsWith(METADATA) && Files.exists(path)) {
                files.addAll(list(path.resolveSibling(".")));
            } else if (Files.isDirectory(path)) {
                files.addAll(list(path));
            } else if (Files.readAttributes(path, BasicFileAttributes.class).isRegularFile()) {
                files.add(path);
            } else {
                // It is read twice, which a pipe does not allow.
                throw new IOException("it is not a regular file");
            }
        }
        return files;
    }

    private static String sortKey(String name) {
        return NUMBER.matcher(name)
                        .replaceAll(digits -> "%20s".formatted(digits.group()).replace(' ', '0')) + "/" + name;
    }

    private static List<Path> list(Path folder) throws IOException {
        Map<String, Path> found = new TreeMap<>();
        try (Stream<Path> entries = Files.list(folder)) {
            for (Path file : entries.sorted().toList()) {
                String name = file.getFileName().toString();
                if (RECORDING.matcher(name).matches() && Files.isRegularFile(file)) {
                    // ros2 bag leaves an unpacked copy beside a file that it has played. That sorts first.
                    found.putIfAbsent(sortKey(name.replaceFirst("(?i)\\.zstd?$", "")), file);
                }
            }
        }
        if (found.isEmpty()) {
            throw new IOException("the folder has no .mcap, .db3 or .ulg file");
        }
        return List.copyOf(found.values());
    }
}
