package org.skybridge.internal.support;

import static org.junit.Assert.assertEquals;

import java.util.Set;
import java.util.TreeSet;
import org.junit.Test;
import org.skybridge.api.health.Counter;
import org.skybridge.api.health.Health;

public class FindingSetTest {
    private final Set<String> standing = new TreeSet<>();
    private final Health health = new Health() {
        @Override
        public Counter drops(String reason) {
            return new Counter();
        }

        @Override
        public void raise(String code, String subject, String problem, String advice) {
            standing.add(subject);
        }

        @Override
        public void clear(String code, String subject) {
            standing.remove(subject);
        }
    };

    private static void raise(FindingSet findings, String... subjects) {
        for (String subject : subjects) {
            findings.raise("code", subject, "problem", "advice");
        }
    }

    @Test
    public void itClearsOnlyItsOwnFindings() {
        FindingSet mine = new FindingSet(health);
        raise(mine, "a", "b");
        raise(new FindingSet(health), "c");
        mine.clear("code", "c");
        mine.clear("code", "a");
        assertEquals(Set.of("b", "c"), standing);
        mine.close();
        assertEquals(Set.of("c"), standing);
        assertEquals(0, mine.size());
    }

    @Test
    public void aFindingStandsForAsLongAsItIsRenewed() {
        FindingSet findings = new FindingSet(health);
        raise(findings, "a", "b");
        findings.clearUnrenewed();
        assertEquals(Set.of("a", "b"), standing);
        raise(findings, "b", "c");
        findings.clearUnrenewed();
        assertEquals(Set.of("b", "c"), standing);
        findings.clearUnrenewed();
        assertEquals(Set.of(), standing);
    }

    @Test
    public void theOldestMakesWayAtTheCapacity() {
        raise(new FindingSet(health, 2), "a", "b", "b", "c");
        assertEquals(Set.of("b", "c"), standing);
    }
}
