package org.skybridge.shell.commands;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.felix.service.command.CommandProcessor;
import org.apache.felix.service.command.Function;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Registers the commands with Gogo. */
@Component(
        service = {},
        immediate = true)
public final class CommandsComponent {
    private final List<ServiceRegistration<?>> registrations = new ArrayList<>();

    @Activate
    public CommandsComponent(BundleContext context, @Reference Services services) {
        for (String name : SkyCommands.names().toList()) {
            Function command = (session, arguments) -> {
                List<String> words = arguments.stream().map(String::valueOf).toList();
                SkyCommands.run(SkyCommands.PREFIX + name, words, services, ShellClient.of(session));
                return null;
            };
            register(context, command, SkyCommands.SCOPE, name);
        }
        register(context, new BundleCommands(context), BundleCommands.SCOPE, "start", "refresh", "resolve");
    }

    private void register(BundleContext context, Object commands, String scope, String... names) {
        Map<String, Object> properties =
                Map.of(CommandProcessor.COMMAND_SCOPE, scope, CommandProcessor.COMMAND_FUNCTION, names);
        registrations.add(context.registerService(Object.class, commands, FrameworkUtil.asDictionary(properties)));
    }

    @Deactivate
    void deactivate() {
        registrations.forEach(ServiceRegistration::unregister);
    }
}
