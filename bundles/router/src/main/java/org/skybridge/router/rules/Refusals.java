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

    /** Whether the converter's last refusal is yet to be reported. It allocates nothing. */
    public boolean isNew(Transform.Converter converter) {
        return !converter.refusal().equals(reported);
    }

    public void report(Transform.Converter converter, String name, String target) {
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
