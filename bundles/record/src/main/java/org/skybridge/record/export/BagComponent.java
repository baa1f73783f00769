package org.skybridge.record.export;

import java.nio.file.Path;
import java.util.List;
import java.util.function.ToIntFunction;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.skybridge.internal.types.TypeStore;

/** The program {@code bag}. */
@Component(property = "skybridge.program=bag")
public final class BagComponent implements ToIntFunction<List<String>> {
    private final BagCommand command;

    @Activate
    public BagComponent(BundleContext context, @Reference TypeStore types) {
        command = new BagCommand(types, Path.of(context.getProperty("skybridge.state")), Console.ofProcess());
    }

    @Override
    public int applyAsInt(List<String> arguments) {
        return command.run(arguments);
    }
}
