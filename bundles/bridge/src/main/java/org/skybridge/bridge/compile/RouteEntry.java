package org.skybridge.bridge.compile;

import java.util.List;
import java.util.Optional;
import org.skybridge.internal.core.Rule;

/** One entry of {@code routes}, checked. Its rules may depend on definitions, which are loaded only for a good file. */
public interface RouteEntry {
    /** The most rules that it gives. */
    long size();

    List<Rule> rules(Definitions definitions);

    /** Finds PX4's {@code MESSAGE_VERSION} of a type, if the type is known. */
    interface Definitions {
        Optional<Integer> version(String type);
    }
}
