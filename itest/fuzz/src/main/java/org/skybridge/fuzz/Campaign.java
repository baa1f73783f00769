package org.skybridge.fuzz;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One run of Jazzer on one target, in a process of its own. Its corpus, log and findings are in one folder. */
record Campaign(Parser parser, Path folder) {
    /** They look for injections of kinds that no parser here has, at a cost to each run and to its start. */
    private static final String SANITIZERS = Stream.of(
                    "BigDecimal",
                    "ClojureLangHooks",
                    "Deserialization",
                    "ExpressionLanguageInjection",
                    "FilePathTraversal",
                    "LdapInjection",
                    "NamingContextLookup",
                    "OsCommandInjection",
                    "ReflectiveCall",
                    "RegexInjection",
                    "RegexRoadblocks",
                    "ScriptEngineInjection",
                    "SqlInjection",
                    "TemplateInjection",
                    "UnsafeSanitizer",
                    "XmlParserSsrfGuidance",
                    "XPathInjection")
            .map(name -> "com.code_intelligence.jazzer.sanitizers." + name)
            .collect(Collectors.joining(":"));

    private static final Pattern EXECUTIONS = Pattern.compile("stat::number_of_executed_units: (\\d+)");

    /** {@code log} is all that Jazzer printed. */
    record Outcome(boolean clean, long executions, String log) {}

    Outcome run(List<String> javaOptions, List<String> fuzzerOptions) throws IOException, InterruptedException {
        Path corpus = Files.createDirectories(folder.resolve("corpus"));
        int number = 0;
        for (byte[] seed : parser.target().seeds()) {
            Files.write(corpus.resolve("seed-" + number++), seed);
        }
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:+UseSerialGC",
                "-XX:-OmitStackTraceInFastThrow",
                "-XX:+EnableDynamicAgentLoading",
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(javaOptions);
        command.addAll(List.of(
                "com.code_intelligence.jazzer.Jazzer",
                "--target_class=" + Entry.class.getName(),
                "--target_args=" + parser.word(),
                "--instrumentation_includes=" + parser.packages(),
                "--custom_hook_includes=" + parser.packages(),
                "--disabled_hooks=" + SANITIZERS,
                "--reproducer_path=" + folder,
                "-artifact_prefix=" + folder + "/",
                "-max_len=8192",
                "-timeout=120",
                "-print_final_stats=1"));
        command.addAll(fuzzerOptions);
        command.add(corpus.toString());
        Path log = folder.resolve("log");
        Process jazzer = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            boolean clean = jazzer.waitFor() == 0;
            String text = new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
            Matcher executions = EXECUTIONS.matcher(text);
            return new Outcome(clean, executions.find() ? Long.parseLong(executions.group(1)) : 0, text);
        } finally {
            jazzer.destroyForcibly();
        }
    }
}
