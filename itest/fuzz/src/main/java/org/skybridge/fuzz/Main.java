package org.skybridge.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.skybridge.api.RefusedException;

/** {@code itest/fuzz/run}; see docs/testing.md. Its first argument is the folder to work in. */
public final class Main {
    private static final String USAGE =
            "usage: itest/fuzz/run SECONDS [TARGET...], or itest/fuzz/run replay TARGET FILE";

    private Main() {}

    public static void main(String[] arguments) throws Exception {
        List<String> words = List.of(arguments).subList(1, arguments.length);
        try {
            if (words.size() == 3 && words.get(0).equals("replay")) {
                Parser.named(words.get(1)).target().accept(Files.readAllBytes(Path.of(words.get(2))));
            } else if (!words.isEmpty() && words.get(0).matches("[1-9][0-9]{0,6}")) {
                List<Parser> named = words.stream().skip(1).map(Parser::named).toList();
                System.exit(
                        fuzz(Path.of(arguments[0]), words.get(0), named.isEmpty() ? List.of(Parser.values()) : named));
            } else {
                throw new RefusedException(USAGE);
            }
        } catch (RefusedException e) {
            System.err.println(e.getMessage());
            System.exit(2);
        }
    }

    private static int fuzz(Path work, String seconds, List<Parser> parsers) throws IOException, InterruptedException {
        int status = 0;
        for (Parser parser : parsers) {
            Path folder = work.resolve(parser.word());
            Campaign.Outcome outcome =
                    new Campaign(parser, folder).run(List.of(), List.of("-max_total_time=" + seconds));
            System.out.printf(
                    Locale.ROOT,
                    "%-8s %,12d executions  %s%n",
                    parser.word(),
                    outcome.executions(),
                    outcome.clean() ? "no finding" : "FINDING: see " + folder.resolve("log"));
            status |= outcome.clean() ? 0 : 1;
        }
        return status;
    }
}
