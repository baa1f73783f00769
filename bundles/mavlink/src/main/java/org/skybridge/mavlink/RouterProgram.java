package org.skybridge.mavlink;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import java.util.logging.Logger;
import org.osgi.service.component.annotations.Component;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.text.Words;
import org.skybridge.internal.yaml.FileSnapshot;
import org.skybridge.internal.yaml.Importer;
import org.skybridge.mavlink.dropin.Conversion;
import org.skybridge.mavlink.dropin.RouterArguments;

/**
 * {@code skybridge mavlink-router ARGS}. The launcher calls the program once, before the links open. The bridge calls the
 * importer then, and again whenever one of the files changes.
 */
@Component(property = {"skybridge.program=mavlink-router", Importer.KEY + "=mavlink-router"})
public final class RouterProgram implements ToIntFunction<List<String>>, Importer {
    @Override
    public int applyAsInt(List<String> words) {
        RouterArguments arguments;
        try {
            arguments = RouterArguments.parse(words);
        } catch (RefusedException e) {
            System.err.println("skybridge: " + Words.printable(String.valueOf(e.getMessage()))
                    + "; see 'skybridge mavlink-router --help'");
            return 2;
        }
        if (arguments.help) {
            System.out.print(RouterArguments.usage());
            return 0;
        }
        try {
            Conversion.noteWhetherDefaultPortIsTaken();
            Logger.getLogger("org.skybridge")
                    .setLevel(new Conversion(arguments, System.getenv(), new FileSnapshot(), warning -> {}).logLevel());
            return 0;
        } catch (RefusedException e) {
            String.valueOf(e.getMessage()).lines().map(Words::printable).forEach(System.err::println);
            return 1;
        }
    }

    @Override
    public String toGatewayFile(List<String> arguments, FileSnapshot files, Consumer<String> warnings) {
        return new Conversion(RouterArguments.parse(arguments), System.getenv(), files, warnings).gatewayFile();
    }
}
