package org.skybridge.bridge.compile;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Tells MAVLink's dialects, which are XML files, from ROS 2's packages among the entries of {@code types}. */
final class DialectFiles {
    private DialectFiles() {}

    /** The entry itself if it is such a file, or those that lie directly in it. */
    static List<Path> in(Path entry) {
        return Stream.concat(Stream.of(entry), children(entry))
                .filter(DialectFiles::isDialect)
                .sorted()
                .toList();
    }

    /** Whether it has dialects, and no folder that could be a package's. */
    static boolean isAllThatIsIn(Path entry) {
        return !in(entry).isEmpty() && children(entry).noneMatch(Files::isDirectory);
    }

    private static boolean isDialect(Path file) {
        String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
        return name.endsWith(".xml")
                && !name.equals("package.xml")
                && !name.startsWith(".")
                && Files.isRegularFile(file);
    }

    private static Stream<Path> children(Path folder) {
        return Stream.ofNullable(folder.toFile().listFiles())
                .flatMap(Stream::of)
                .map(File::toPath);
    }
}
