package org.skybridge.bridge;

import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.skybridge.api.RefusedException;
import org.skybridge.bridge.compile.Compilation;
import org.skybridge.bridge.compile.Configuration;
import org.skybridge.bridge.compile.Px4Topic;
import org.skybridge.bridge.compile.Sections;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.text.Words;
import org.skybridge.internal.types.TypeStore;
import org.skybridge.internal.yaml.ConfigSource;
import org.skybridge.internal.yaml.FileSnapshot;
import org.skybridge.internal.yaml.Importer;
import org.skybridge.internal.yaml.YamlMap;

/** {@code skybridge check FILE}. */
record CheckCommand(
        Links links,
        Supplier<Optional<TypeStore>> types,
        Sections sections,
        Importer mavlinkRouter,
        Map<String, String> environment,
        PrintStream out,
        PrintStream err) {
    /** Returns the exit status. */
    int run(List<String> arguments) {
        if (arguments.contains("--help") || arguments.contains("-h")) {
            out.println("Usage: skybridge check FILE");
            out.println(
                    "Prints what a gateway file or PX4's dds_topics.yaml compiles to, or its errors. Opens no link.");
            out.println("For mavlink-router's main.conf, it prints the gateway file that does the same.");
            return 0;
        }
        if (arguments.size() != 1) {
            err.println("usage: skybridge check FILE");
            return 2;
        }
        try {
            ConfigSource file = ConfigSource.file(arguments.get(0));
            out.print(Importers.argumentsForIni(Path.of(file.name()))
                    .map(this::converted)
                    .orElseGet(() -> table(file)));
            return 0;
        } catch (RefusedException e) {
            print(e, err);
            return 1;
        }
    }

    static void print(RefusedException refusal, PrintStream err) {
        String.valueOf(refusal.getMessage()).lines().map(Words::printable).forEach(err::println);
    }

    private String converted(List<String> arguments) {
        String yaml = mavlinkRouter.toGatewayFile(
                arguments, new FileSnapshot(), warning -> err.println("warning: " + Words.printable(warning)));
        String unused = table(new ConfigSource.Text("the equal gateway file", yaml));
        return yaml;
    }

    private String table(ConfigSource source) {
        Compilation compilation = new Compilation(links, environment, new FileSnapshot(), sections);
        YamlMap top = compilation.open(source);
        if (Px4Topic.isTable(top)) {
            return PlanTables.of(compilation.px4Table(top));
        }
        Configuration configuration = compilation.gateway(top);
        TypeFolders folders =
                new TypeFolders(types, environment, bad -> err.println("warning: " + Words.printable(bad)));
        folders.load(configuration.typeFolders());
        return PlanTables.of(configuration.plan(folders));
    }
}
