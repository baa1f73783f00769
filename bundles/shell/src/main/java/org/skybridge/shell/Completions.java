package org.skybridge.shell;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.skybridge.api.types.MessageType;
import org.skybridge.internal.core.LinkInfo;
import org.skybridge.internal.text.Words;
import org.skybridge.shell.commands.Services;
import org.skybridge.shell.commands.SkyCommands;
import picocli.CommandLine.Model.OptionSpec;

/** What may come next at the prompt. The client picks those that fit what has been typed. */
final class Completions {
    private Completions() {}

    static List<String> after(List<String> words, Set<String> commands, Services services) {
        return candidates(words.subList(words.lastIndexOf("|") + 1, words.size()), commands, services)
                .filter(word -> Words.printable(word).equals(word))
                .distinct()
                .toList();
    }

    /** Felix's and Gogo's own commands are known without their scope. */
    static List<String> commandNames(Set<String> commands) {
        return commands.stream()
                .map(name -> name.replaceFirst("^(felix|gogo|bundle):", ""))
                .toList();
    }

    private static Stream<String> candidates(List<String> words, Set<String> commands, Services services) {
        if (words.isEmpty() || words.equals(List.of("help"))) {
            return commandNames(commands).stream();
        }
        String command = words.get(0);
        Stream<String> options = SkyCommands.describe(command).stream()
                .flatMap(spec -> spec.options().stream())
                .filter(option -> !option.usageHelp())
                .map(OptionSpec::longestName)
                .sorted();
        if (words.get(words.size() - 1).equals("--type")) {
            return types(services);
        }
        return switch (command) {
            case "sky:swap" ->
                links(services)
                        .flatMap(link -> words.size() == 1
                                ? Stream.of(link.name())
                                : Stream.of(link.at(), link.planned())
                                        .filter(at ->
                                                !at.isEmpty() && link.name().equals(words.get(1))));
            case "sky:echo", "sky:hz", "sky:pub", "sky:topics", "sky:routes" ->
                Stream.concat(options, services.topicNames());
            case "sky:call", "sky:services" -> Stream.concat(options, services.serviceNames());
            case "sky:type" ->
                Stream.of(options, types(services), services.topicNames(), services.serviceNames())
                        .flatMap(names -> names);
            case "sky:record" -> recordWords(words, services);
            default -> options;
        };
    }

    private static Stream<String> recordWords(List<String> words, Services services) {
        if (words.size() == 1) {
            return Stream.of("start", "stop", "status");
        }
        boolean afterFile = words.size() > 2 && words.get(1).equals("start");
        return afterFile ? services.topicNames() : Stream.empty();
    }

    private static Stream<LinkInfo> links(Services services) {
        return Stream.ofNullable(services.links).flatMap(links -> links.links().stream());
    }

    private static Stream<String> types(Services services) {
        return Stream.ofNullable(services.types)
                .flatMap(types -> types.all().stream())
                .map(MessageType::name);
    }
}
