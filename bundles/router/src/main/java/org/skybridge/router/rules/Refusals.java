package org.skybridge.router.rules;

import org.skybridge.api.health.Health;
import org.skybridge.api.route.Transform;
import org.skybridge.internal.support.FindingSet;

/** The finding about the samples or calls that one route's converter has refused. */
public final class Refusals {
    private final FindingSet findings;
    private String reported = "";

    public Refusals(Health health) {
        findings = new FindingSet(health);
    }

    /** Reports the converter's last refusal. It allocates nothing if that is the same as before. */
    public void report(Transform.Converter converter, String name, String target) {
        if (converter.refusal().equals(reported)) {
            return;
        }
        reported = converter.refusal();
        findings.raise(
                "not_converted",
                name + " to " + target,
                "a sample of " + name + " did not reach " + target + ". It was not converted, since " + reported,
                "Send values that both layouts can hold, or add a rule under 'translate'.");
    }

    public void clear() {
        reported = "";
        findings.close();
    }
}
