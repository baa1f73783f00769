package org.skybridge.router.vehicles;

import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.internal.text.Words;
import org.skybridge.router.rules.RuleTable;

/** The findings about one writer or reader. Each revision raises them anew, and the others are cleared. */
public final class EndpointFindings {

    private final RoutedDevice device;
    private final FindingSet findings;

    public EndpointFindings(RoutedDevice device) {
        findings = new FindingSet(device.link.health);
        this.device = device;
    }

    /** Finds the rules for one of the device's names, and says so if there is none, unless a rule denies it. */
    public RuleTable.Verdict rulesFor(String topic, int domain, boolean outgoing) {
        RuleTable.Verdict verdict = outgoing
                ? device.table.outOf(device.link, topic, domain)
                : device.table.into(device.link, topic, domain);
        if (verdict.matches().isEmpty() && !verdict.denied()) {
            String direction = outgoing ? "from" : "to";
            String link = device.link.name();
            raise(
                    "no_route",
                    topic,
                    "no route carries " + topic + " " + direction + " " + device.label(),
                    "Add a route with '" + direction + ": " + link + "' that matches it, or one with 'deny: true' if"
                            + " it is meant to stay.");
        }
        return verdict;
    }

    public Transform.Findings about(String topic) {
        return (code, problem, advice) -> raise(code, topic, problem, advice);
    }

    public void unknownLayout(Topic topic, String link, String hash) {
        raise(
                "type_mismatch",
                topic.name(),
                "a publisher of " + topic.name() + " on " + link + " has a layout (" + Words.printable(hash)
                        + ") that no definition describes, so its samples are kept from " + device.label(),
                "Add the definitions that it was built with to 'types'.");
    }

    public void typeMismatch(Topic reader, String writer, String type) {
        raise(
                "type_mismatch",
                reader.name(),
                device.label() + " reads " + reader.name() + " as " + reader.type() + ", but " + writer + " writes "
                        + type,
                "Use one type on both sides, or route the two to different names.");
    }

    private void raise(String code, String topic, String problem, String advice) {
        findings.raise(code, device.label() + " " + topic, problem, advice);
    }

    public void clearOthers() {
        findings.clearUnrenewed();
    }
}
