package org.skybridge.internal.yaml;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * A top-level key of the gateway file that another bundle than the bridge reads, such as {@code web}. Register it as a
 * delayed service with the {@link #KEY} property; the bridge gets the service only when a file has that key. One thread
 * at a time calls it, and never the loop's.
 */
@ConsumerType
public interface Section {
    /** The service property that holds the key. */
    String KEY = "skybridge.section";

    /** What {@link #read} returns for settings that depend on the message definitions. It runs before the links too. */
    interface Typed extends Runnable {
        /** Holds the settings against the definitions, which are loaded by then. It changes nothing, and may refuse. */
        void check();
    }

    /**
     * Checks the key's value, and reports errors through it. It changes nothing, since {@code skybridge check} calls it
     * too, and the file may yet be refused.
     *
     * @param files further files that are read through it are watched, and reloaded with the gateway file
     * @return what puts the settings into effect. It runs after each accepted reading, once the links are applied, so
     *     with equal settings it must disturb nothing. It does not refuse: a port that is taken or a disk that is
     *     missing is a finding, and is tried again. If the bundle has been replaced since the reading, it does nothing.
     */
    Runnable read(YamlValue value, FileSnapshot files);

    /** The file no longer has the key. */
    void remove();
}
