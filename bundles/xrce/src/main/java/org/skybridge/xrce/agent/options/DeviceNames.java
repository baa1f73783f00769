package org.skybridge.xrce.agent.options;

import java.util.List;
import org.skybridge.api.route.Exchange;

/**
 * Gives one device's topics, services and nodes the names that its link asks for. Of several rules the first wins.
 * Names that are not ROS's stay as they are.
 *
 * @param prefix the device's own namespace, which goes before the outcome of the rules; or empty
 */
public record DeviceNames(String prefix, List<RemapRule> rules) {
    /** Tells the router of each rule, so that it knows a command under its new name. */
    public static void declare(List<RemapRule> rules, Exchange exchange) {
        rules.forEach(rule -> exchange.renames(absolute("", rule.from()), absolute("", rule.to())));
    }

    public String topic(String participant, String name) {
        return rename(participant, RemapRule.TOPIC, name);
    }

    public String service(String participant, String name) {
        return rename(participant, RemapRule.SERVICE, name);
    }

    public String node(String participant) {
        int base = participant.lastIndexOf('/') + 1;
        String name =
                participant.substring(0, base) + special(participant, RemapRule.NODE, participant.substring(base));
        String namespace = prefix + namespace(participant);
        return name.isEmpty() || namespace.isEmpty() ? name : absolute(namespace, name.replaceFirst("^/", ""));
    }

    private String rename(String participant, String scheme, String name) {
        if (!name.startsWith("/")) {
            return name;
        }
        String namespace = namespace(participant);
        for (RemapRule rule : rulesFor(participant)) {
            boolean matches =
                    absolute("", rule.from()).equals(name) || rule.from().equals(namespace + name);
            if (matches && (rule.scheme().isEmpty() || rule.scheme().equals(scheme))) {
                return prefix + absolute(namespace, rule.to());
            }
        }
        return prefix + namespace + name;
    }

    private String namespace(String participant) {
        return special(participant, RemapRule.NAMESPACE, "").replaceFirst("/$", "");
    }

    private String special(String participant, String key, String otherwise) {
        return rulesFor(participant).stream()
                .filter(rule -> rule.from().equals(key))
                .map(RemapRule::to)
                .findFirst()
                .orElse(otherwise);
    }

    private List<RemapRule> rulesFor(String participant) {
        String node = participant.substring(participant.lastIndexOf('/') + 1);
        return rules.stream()
                .filter(rule -> rule.node().isEmpty() || rule.node().equals(node))
                .toList();
    }

    private static String absolute(String namespace, String name) {
        return name.startsWith("/") ? name : namespace + "/" + name;
    }
}
