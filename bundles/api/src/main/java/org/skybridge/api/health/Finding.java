package org.skybridge.api.health;

/**
 * A reason why data is not flowing.
 *
 * @param code its kind, in snake case, such as {@code incompatible_qos}
 * @param subject the link, device or topic that it is about
 */
public record Finding(String link, String code, String subject, String problem, String advice) {}
