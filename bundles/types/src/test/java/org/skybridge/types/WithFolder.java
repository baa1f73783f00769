package org.skybridge.types;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.Rule;
import org.junit.rules.TemporaryFolder;

/** A test that writes definitions into a folder, and loads them. */
public abstract class WithFolder {
    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    final TypeLibrary types = new TypeLibrary("");

    Path at(String path) {
        return folder.getRoot().toPath().resolve(path);
    }

    void write(String path, String text) throws IOException {
        Files.createDirectories(at(path).getParent());
        Files.writeString(at(path), text);
    }

    /** Returns the problems, with paths from the folder on. */
    List<String> load(String... folders) {
        return types.load(Arrays.stream(folders).map(this::at).toList()).stream()
                .map(problem -> problem.replace(at("") + "/", ""))
                .toList();
    }
}
