package org.skybridge.shell.commands;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.felix.service.command.CommandProcessor;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;
import org.skybridge.internal.text.Table;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;

/** Lists the {@code sky:} commands of all bundles. */
public final class HelpCommand {
    /** The service property in which another bundle's command gives its synopsis. Its summary is the service's description. */
    private static final String USAGE = "skybridge.command.usage";

    private static final String IN_SCOPE = "(osgi.command.scope=" + SkyCommands.SCOPE + ")";

    @Command(name = "help", description = "List the gateway's commands")
    public void help() throws InvalidSyntaxException {
        BundleContext context = FrameworkUtil.getBundle(HelpCommand.class).getBundleContext();
        Map<String, String> summaries = new TreeMap<>();
        for (ServiceReference<?> service : context.getServiceReferences((String) null, IN_SCOPE)) {
            Object functions = service.getProperty(CommandProcessor.COMMAND_FUNCTION);
            for (String name :
                    functions instanceof String[] names ? List.of(names) : List.of(String.valueOf(functions))) {
                String command = SkyCommands.PREFIX + name;
                Optional<CommandSpec> own = SkyCommands.describe(command);
                summaries.put(
                        own.map(SkyCommands::synopsis).orElse(Objects.toString(service.getProperty(USAGE), command)),
                        own.map(spec -> spec.usageMessage().description()[0])
                                .orElse(Objects.toString(
                                        service.getProperty(Constants.SERVICE_DESCRIPTION),
                                        "See 'help " + command + "'")));
            }
        }
        Table table = new Table("COMMAND", "DOES");
        summaries.forEach(table::add);
        System.out.print(table);
        System.out.println("'COMMAND --help' explains one. 'help' lists Felix's too, such as lb, update and scr:list.");
    }
}
