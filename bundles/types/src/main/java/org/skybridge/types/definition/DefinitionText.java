package org.skybridge.types.definition;

/**
 * The text of one definition file.
 *
 * @param name such as {@code std_msgs/msg/String} or {@code std_srvs/srv/Empty}
 */
public record DefinitionText(String name, String file, String text) {
    /** Names as definitions write them: {@code pkg/msg/T} becomes {@code pkg/T}. */
    public static String withoutKind(String names) {
        return names.replaceAll("/(?:msg|action)/", "/");
    }

    String packageName() {
        return name.substring(0, name.indexOf('/'));
    }

    /** {@code msg}, {@code srv} or {@code action}. */
    String kind() {
        return name.substring(name.indexOf('/') + 1, name.lastIndexOf('/'));
    }

    boolean isIdl() {
        return file.toLowerCase(java.util.Locale.ROOT).endsWith(".idl");
    }
}
