package org.skybridge.shell;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Descriptor;
import org.apache.felix.service.command.Parameter;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;
import org.skybridge.api.Table;

/** Reads the commands' annotations. The descriptor of an argument that takes a value starts with its label. */
public final class Help {
    static final String SCOPE = "sky";
    static final String PREFIX = SCOPE + ":";
    private static final String IN_SCOPE = "(osgi.command.scope=" + SCOPE + ")";
    private static final List<Class<?>> CLASSES =
            List.of(Listings.class, Changes.class, Doctor.class, Watching.class, Pub.class, Top.class, Help.class);

    @Descriptor("List the gateway's commands")
    public void help(CommandSession session) throws InvalidSyntaxException {
        BundleContext context = FrameworkUtil.getBundle(Help.class).getBundleContext();
        List<Method> commands = new ArrayList<>();
        for (ServiceReference<?> reference : context.getServiceReferences((String) null, IN_SCOPE)) {
            Object service = context.getService(reference);
            if (service != null) {
                methodsIn(service.getClass()).forEach(commands::add);
                context.ungetService(reference);
            }
        }
        Table table = new Table("COMMAND", "DOES");
        for (String command : commandsOf(session)) {
            if (command.startsWith(PREFIX)) {
                Optional<Method> described = named(command, commands.stream());
                table.add(
                        described.map(Help::usage).orElse(command),
                        described.map(Help::summary).orElse("See 'help " + command + "'"));
            }
        }
        System.out.print(table);
        System.out.println("'COMMAND --help' explains one. 'help' lists Felix's too, such as lb, update and scr:list.");
    }

    static Set<String> commandsOf(CommandSession session) {
        Set<String> names = new TreeSet<>();
        ((Collection<?>) session.get(".commands")).forEach(name -> names.add(name.toString()));
        return names;
    }

    static String[] namesIn(Class<?> commands) {
        return methodsIn(commands).map(Method::getName).toArray(String[]::new);
    }

    /** By a name such as {@code sky:echo}. */
    static Optional<Method> find(String command) {
        return named(command, CLASSES.stream().flatMap(Help::methodsIn));
    }

    private static Optional<Method> named(String command, Stream<Method> methods) {
        return methods.filter(method -> command.equals(PREFIX + method.getName()))
                .findFirst();
    }

    static String usage(Method command) {
        StringBuilder arguments = new StringBuilder();
        StringBuilder options = new StringBuilder();
        for (var argument : described(command)) {
            Parameter option = argument.getAnnotation(Parameter.class);
            if (option == null) {
                arguments.append(' ').append(label(argument));
            } else {
                options.append(" [").append(label(argument)).append(']');
            }
        }
        return PREFIX + command.getName() + arguments + options;
    }

    static String explanation(Method command) {
        StringBuilder text = new StringBuilder("Usage: " + usage(command) + "\n" + summary(command) + ".\n");
        for (var argument : described(command)) {
            String meaning = argument.getAnnotation(Descriptor.class).value().replaceFirst("^\\S+: ", "");
            text.append(String.format("  %-16s %s%n", label(argument), meaning));
        }
        return text.toString();
    }

    /** Each option's name, and whether a value follows it. */
    static Map<String, Boolean> options(Method command) {
        Map<String, Boolean> options = new TreeMap<>();
        for (var argument : described(command)) {
            Parameter option = argument.getAnnotation(Parameter.class);
            if (option != null) {
                options.put(option.names()[0], takesValue(option));
            }
        }
        return options;
    }

    private static boolean takesValue(Parameter option) {
        return option.presentValue().equals(Parameter.UNSPECIFIED);
    }

    private static String label(java.lang.reflect.Parameter argument) {
        String label = argument.getAnnotation(Descriptor.class).value().replaceFirst(": .*", "");
        Parameter option = argument.getAnnotation(Parameter.class);
        return option == null ? label : option.names()[0] + (takesValue(option) ? " " + label : "");
    }

    private static List<java.lang.reflect.Parameter> described(Method command) {
        return Stream.of(command.getParameters())
                .filter(argument -> argument.isAnnotationPresent(Descriptor.class))
                .toList();
    }

    private static String summary(Method command) {
        return command.getAnnotation(Descriptor.class).value();
    }

    private static Stream<Method> methodsIn(Class<?> commands) {
        return Stream.of(commands.getMethods()).filter(method -> method.isAnnotationPresent(Descriptor.class));
    }
}
