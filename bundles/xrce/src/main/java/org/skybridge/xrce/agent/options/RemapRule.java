package org.skybridge.xrce.agent.options;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.skybridge.api.RefusedException;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.text.Words;

/**
 * One of ROS 2's remapping rules: {@code [node:][rostopic://|rosservice://]from:=to}.
 *
 * @param node the node that it is for, or empty for all
 * @param scheme {@link #TOPIC}, {@link #SERVICE}, or empty for both
 */
public record RemapRule(String node, String scheme, String from, String to) {
    static final String TOPIC = "rostopic://";
    static final String SERVICE = "rosservice://";
    static final String NAMESPACE = "__ns";
    static final String NODE = "__node";

    private static final String WORD = "[A-Za-z_]\\w*+";
    private static final String NAME = "/?" + WORD + "(?:/" + WORD + ")*+";
    static final Pattern ABSOLUTE = Pattern.compile("/|(?:/" + WORD + ")++");
    private static final Pattern RULE =
            Pattern.compile("(?:(" + WORD + "):)?(" + TOPIC + "|" + SERVICE + ")?(" + NAME + "):=(" + NAME + "|/)");

    static RemapRule parse(String text) {
        Matcher parts = RULE.matcher(text);
        if (text.length() > Topic.MAX_NAME || !parts.matches()) {
            throw refusal(text, "is not of the form from:=to, __ns:=/name or __node:=name, with no ~ or wildcard");
        }
        String from = parts.group(3).equals("__name") ? NODE : parts.group(3);
        String to = parts.group(4);
        if (from.equals(NAMESPACE) ? !ABSOLUTE.matcher(to).matches() : to.equals("/")) {
            throw refusal(text, "needs a name on its right; a namespace starts with a slash");
        }
        if (from.equals(NODE) && to.contains("/")) {
            throw refusal(text, "gives a node a name with a slash; use __ns for its namespace");
        }
        if (from.startsWith("__") && !from.equals(NODE) && !from.equals(NAMESPACE)) {
            throw refusal(text, "is not supported; only __ns and __node are");
        }
        return new RemapRule(
                Objects.requireNonNullElse(parts.group(1), ""),
                Objects.requireNonNullElse(parts.group(2), ""),
                from,
                to);
    }

    private static RefusedException refusal(String rule, String reason) {
        return new RefusedException("the remapping '" + Words.printable(rule) + "' " + reason);
    }
}
