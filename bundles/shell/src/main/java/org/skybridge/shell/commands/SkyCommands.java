package org.skybridge.shell.commands;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.text.Words;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * Finds a {@code sky:} command by name, has picocli parse its arguments, and runs it. To add a command, add a public
 * {@code @Command} method of that name to one of the {@link #CLASSES}. picocli loads when the first command runs.
 */
public final class SkyCommands {
    static final String SCOPE = "sky";
    public static final String PREFIX = SCOPE + ":";

    /** Each class is made anew for each call. */
    private static final Map<Class<?>, BiFunction<Services, ShellClient, Object>> CLASSES = Map.of(
            ListCommands.class,
            (services, caller) -> new ListCommands(services),
            ChangeCommands.class,
            (services, caller) -> new ChangeCommands(services),
            DoctorCommand.class,
            (services, caller) -> new DoctorCommand(services),
            HelpCommand.class,
            (services, caller) -> new HelpCommand(),
            WatchCommands.class,
            WatchCommands::new,
            PubCommand.class,
            PubCommand::new,
            CallCommands.class,
            CallCommands::new,
            TypeCommand.class,
            (services, caller) -> new TypeCommand(services),
            TopCommand.class,
            TopCommand::new);

    private SkyCommands() {}

    /** Without the prefix. */
    static Stream<String> names() {
        return methods().map(Method::getName);
    }

    /** The options and help of a command such as {@code sky:echo}, if it is this bundle's. */
    public static Optional<CommandSpec> describe(String command) {
        return find(command).map(method -> parserOf(method).getCommandSpec());
    }

    /** Refused if the words do not fit the command. */
    static void run(String command, List<String> words, Services services, ShellClient caller) throws Exception {
        Method method = find(command).orElseThrow();
        CommandLine parser = parserOf(method);
        CommandSpec spec = parser.getCommandSpec();
        try {
            parser.parseArgs(words.toArray(String[]::new));
        } catch (ParameterException e) {
            throw new RefusedException(
                    e instanceof UnmatchedArgumentException unmatched && unmatched.isUnknownOption()
                            ? Words.unknown(
                                    "option",
                                    unmatched.getUnmatched().get(0),
                                    spec.optionsMap().keySet())
                            : e.getMessage() + "; usage: " + synopsis(spec),
                    e);
        }
        if (parser.isUsageHelpRequested()) {
            spec.usageMessage().customSynopsis(synopsis(spec)).sortOptions(false);
            System.out.print(parser.getUsageMessage(CommandLine.Help.Ansi.OFF));
            return;
        }
        Object target =
                Objects.requireNonNull(CLASSES.get(method.getDeclaringClass())).apply(services, caller);
        try {
            // picocli lists a method's arguments in the order of its parameters. The help option comes last.
            method.invoke(
                    target,
                    spec.args().stream()
                            .limit(method.getParameterCount())
                            .map(ArgSpec::getValue)
                            .toArray());
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof Exception cause ? cause : e;
        }
    }

    /** Such as {@code sky:echo TOPIC [-n N] [--json]}. */
    static String synopsis(CommandSpec command) {
        StringJoiner text = new StringJoiner(" ").add(PREFIX + command.name());
        for (PositionalParamSpec argument : command.positionalParameters()) {
            text.add(
                    argument.isMultiValue()
                            ? "[" + argument.paramLabel() + "...]"
                            : argument.arity().min() == 0 ? "[" + argument.paramLabel() + "]" : argument.paramLabel());
        }
        for (OptionSpec option : command.options()) {
            if (!option.usageHelp()) {
                text.add("[" + option.longestName() + (option.typeInfo().isBoolean() ? "" : " " + option.paramLabel())
                        + "]");
            }
        }
        return text.toString();
    }

    private static CommandLine parserOf(Method command) {
        CommandLine parser = new CommandLine(command).setExpandAtFiles(false);
        parser.getCommandSpec()
                .addOption(OptionSpec.builder("-h", "--help")
                        .usageHelp(true)
                        .description("print this help")
                        .build());
        return parser;
    }

    private static Optional<Method> find(String command) {
        return methods()
                .filter(method -> command.equals(PREFIX + method.getName()))
                .findFirst();
    }

    private static Stream<Method> methods() {
        return CLASSES.keySet().stream()
                .flatMap(type -> Stream.of(type.getDeclaredMethods()))
                .filter(method -> Modifier.isPublic(method.getModifiers()));
    }
}
