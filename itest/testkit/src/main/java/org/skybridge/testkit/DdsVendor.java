package org.skybridge.testkit;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Locale;

/** A DDS implementation that a {@link DdsPeer} can run on, from Debian's packages. */
public enum DdsVendor {
    CYCLONE("cyclonedds-dev", "dds/dds.h", "gcc", "cyclone.c", "-lddsc"),
    FAST_DDS(
            "libfastrtps-dev",
            "fastdds/dds/domain/DomainParticipant.hpp",
            "g++",
            "fastdds.cpp",
            "-lfastrtps",
            "-lfastcdr");

    private static final String COMMON_SOURCE = "peer.h";

    private final String debianPackage;
    private final String header;
    private final String compiler;
    private final String source;
    private final String libraries;

    DdsVendor(String debianPackage, String header, String compiler, String source, String... libraries) {
        this.debianPackage = debianPackage;
        this.header = header;
        this.compiler = compiler;
        this.source = source;
        this.libraries = String.join(" ", libraries);
    }

    /** The peer's program, compiled once for each version of its sources. */
    Path program() throws IOException, InterruptedException {
        Needs.inCi(
                Files.exists(Path.of("/usr/include", header)) && Files.exists(Path.of("/usr/bin", compiler)),
                "the DDS test peer needs the packages " + compiler + " and " + debianPackage);
        Path folder = Files.createDirectories(Needs.root().resolve("itest/testkit/target/dds-peer"));
        String version = Integer.toHexString((resource(COMMON_SOURCE) + resource(source)).hashCode());
        Path program = folder.resolve(name().toLowerCase(Locale.ROOT) + "-" + version);
        if (Files.exists(program)) {
            return program;
        }
        // Built aside and then moved, because several test processes may get here at once.
        Path build = Files.createTempDirectory(folder, "build");
        Files.writeString(build.resolve(COMMON_SOURCE), resource(COMMON_SOURCE));
        Files.writeString(build.resolve(source), resource(source));
        String command = compiler + " -pthread -o peer " + source + " " + libraries;
        Process process = new ProcessBuilder(command.split(" "))
                .directory(build.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.waitFor() != 0) {
            throw new AssertionError(command + " failed:\n" + output);
        }
        return Files.move(build.resolve("peer"), program, StandardCopyOption.ATOMIC_MOVE);
    }

    private static String resource(String name) throws IOException {
        try (InputStream in = DdsVendor.class.getResourceAsStream("/dds-peer/" + name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
