package org.skybridge.testkit;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.skybridge.api.health.Counter;
import org.skybridge.api.health.Finding;
import org.skybridge.api.health.Health;

/** Keeps counters and findings for a test to read. */
public final class FakeHealth implements Health {
    private final Map<String, Counter> counters = new TreeMap<>();
    public final List<Finding> findings = new ArrayList<>();

    @Override
    public Counter drops(String reason) {
        return counters.computeIfAbsent(reason, unused -> new Counter());
    }

    @Override
    public void raise(String code, String subject, String problem, String advice) {
        clear(code, subject);
        findings.add(new Finding("test", code, subject, problem, advice));
    }

    @Override
    public void clear(String code, String subject) {
        findings.removeIf(f -> f.code().equals(code) && f.subject().equals(subject));
    }

    /** The counters that are not 0. */
    public Map<String, Long> dropped() {
        Map<String, Long> dropped = new TreeMap<>();
        counters.forEach((reason, counter) -> dropped.put(reason, counter.value()));
        dropped.values().removeIf(count -> count == 0);
        return dropped;
    }

    public List<String> codes() {
        return findings.stream().map(Finding::code).toList();
    }
}
