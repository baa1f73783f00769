package org.skybridge.types.definition;

/**
 * The text of one definition file.
 *
 * @param name such as {@code std_msgs/msg/String} or {@code std_srvs/srv/Empty}
 */
public record DefinitionText(String name, String file, String text) {
    String packageName() {
        return name.substring(0, name.indexOf('/'));
    }

    boolean isService() {
        return name.contains("/srv/");
    }
}
