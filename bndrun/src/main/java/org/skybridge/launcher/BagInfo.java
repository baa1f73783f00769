package org.skybridge.launcher;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ToIntFunction;
import org.skybridge.launcher.process.Failure;
import org.skybridge.launcher.process.StateFolder;

/** Runs {@code skybridge bag info} straight from the record bundle's jar. Starting the framework would take several times as long as the work. */
final class BagInfo {
    private static final String COMMAND = "org.skybridge.record.export.InfoCommand";

    private BagInfo() {}

    @SuppressWarnings("unchecked")
    static int run(List<String> args) throws IOException {
        Path bundles =
                Path.of(System.getProperty("java.class.path")).toRealPath().resolveSibling("../bundles");
        StateFolder scratch = StateFolder.temporary();
        Runtime.getRuntime().addShutdownHook(new Thread(scratch::release, "skybridge-stop"));
        try (DirectoryStream<Path> jars = Files.newDirectoryStream(bundles, "record-*.jar");
                URLClassLoader loader = new URLClassLoader(
                        new URL[] {jars.iterator().next().toUri().toURL()})) {
            return ((ToIntFunction<List<String>>)
                            loader.loadClass(COMMAND).getConstructor(Path.class).newInstance(scratch.path()))
                    .applyAsInt(args);
        } catch (ReflectiveOperationException | java.util.NoSuchElementException e) {
            throw new Failure("no bundle provides the command 'bag'");
        }
    }
}
