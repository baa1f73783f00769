package org.skybridge.types;

import java.io.PrintStream;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.osgi.service.component.annotations.Component;
import org.skybridge.api.RefusedException;
import org.skybridge.types.cdr.Struct;
import org.skybridge.types.definition.DefinitionText;
import org.skybridge.types.files.DefinitionFinder;

/** {@code skybridge types DIR...}: the types of those folders, or with no folder all that are known. */
@Component(property = "skybridge.program=types")
public final class TypesProgram implements ToIntFunction<List<String>> {
    private static final String USAGE = """
            Usage: skybridge types [DIR...]
            Lists name, size and RIHS01 hash of each type in these packages, workspaces or installs.
            With no DIR, it lists those of AMENT_PREFIX_PATH and the built-in ones.
            To compare two folders, run: skybridge types diff A B
            """;

    @Override
    public int applyAsInt(List<String> arguments) {
        return run(arguments, TypeLibrary.prefixPathOfProcess(), System.out, System.err);
    }

    static int run(List<String> folders, String prefixPath, PrintStream out, PrintStream err) {
        if (folders.contains("--help") || folders.contains("-h")) {
            out.print(USAGE);
            return 0;
        }
        DefinitionFinder finder = new DefinitionFinder();
        Set<String> asked;
        try {
            folders.forEach(folder -> finder.search(Path.of(folder)));
            asked = finder.sources().stream().map(DefinitionText::name).collect(Collectors.toSet());
            finder.searchPrefixes(prefixPath);
        } catch (RefusedException | InvalidPathException e) {
            err.println("skybridge: " + e.getMessage());
            return 1;
        }
        Catalog catalog = new Catalog(finder.sources());
        StringBuilder table = new StringBuilder();
        for (Struct type : catalog.types().values()) {
            if (folders.isEmpty() || asked.contains(type.name().replaceFirst("(/[A-Z][A-Za-z0-9]*)_\\w+$", "$1"))) {
                String size = type.fixedSize() == 0 ? "variable" : Integer.toString(type.fixedSize());
                table.append(String.join("\t", type.name(), size, type.hash())).append('\n');
            }
        }
        out.print(table);
        out.flush();
        finder.problems().forEach(err::println);
        catalog.problems().forEach(err::println);
        return finder.problems().isEmpty() && catalog.problems().isEmpty() ? 0 : 1;
    }
}
