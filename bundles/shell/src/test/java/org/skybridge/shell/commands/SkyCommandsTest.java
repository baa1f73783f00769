package org.skybridge.shell.commands;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.Test;
import org.skybridge.api.RefusedException;

public class SkyCommandsTest {
    private static String refusal(String command, String... words) {
        ShellClient caller = new ShellClient(0, 0, new AtomicBoolean());
        return assertThrows(
                        RefusedException.class, () -> SkyCommands.run(command, List.of(words), new Services(), caller))
                .getMessage();
    }

    @Test
    public void eachCommandHasItsMethodsNameAndASummary() {
        for (String name : SkyCommands.names().toList()) {
            var spec = SkyCommands.describe("sky:" + name).orElseThrow();
            assertEquals(name, spec.name());
            assertEquals(name, 1, spec.usageMessage().description().length);
        }
        assertEquals(
                "sky:pub TOPIC VALUE [--type TYPE] [-n N] [--rate HZ] [--hex]",
                SkyCommands.synopsis(SkyCommands.describe("sky:pub").orElseThrow()));
    }

    @Test
    public void wordsThatDoNotFitAreRefusedWithTheUsage() {
        assertEquals("unknown option '--jsn'; did you mean '--json'?", refusal("sky:topics", "/a", "--jsn"));
        assertTrue(refusal("sky:swap", "fc").endsWith("'URI'; usage: sky:swap LINK URI"));
        assertTrue(refusal("sky:links", "fc").endsWith("'fc'; usage: sky:links [--json]"));
        assertTrue(refusal("sky:echo", "/a", "-n").endsWith("usage: sky:echo TOPIC [-n N] [--field FIELD] [--json]"));
    }

    @Test
    public void eachWordReachesItsParameterAsItWasTyped() {
        assertTrue(refusal("sky:pub", "--rate=fast", "/a", "{}").endsWith("not 'fast'"));
        assertTrue(refusal("sky:pub", "/a", "{}", "-n", "0").endsWith("not '0'"));
        assertTrue(refusal("sky:pub", "--hex", "/a/*", "00").startsWith("'/a/*' has a wildcard"));
        assertTrue(refusal("sky:swap", "fc", "@${x}").startsWith("'@${x}' has no scheme"));
    }
}
