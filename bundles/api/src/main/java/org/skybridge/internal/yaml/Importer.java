package org.skybridge.internal.yaml;

import java.util.List;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ConsumerType;

/** Writes the gateway file that does what another program would. Register it as a delayed service with the {@link #KEY} property. */
@ConsumerType
public interface Importer {
    /** The service property that holds the other program's name. */
    String KEY = "skybridge.importer";

    /**
     * Converts that program's command line. It changes nothing, and it blocks.
     *
     * @param files what is read through it is watched, and converted again when it changes
     * @throws org.skybridge.api.RefusedException with the place of the error
     */
    String toGatewayFile(List<String> arguments, FileSnapshot files, Consumer<String> warnings);
}
