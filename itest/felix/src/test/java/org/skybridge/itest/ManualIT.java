package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** The gateway files that the manual's guides tell a new user to copy. */
public class ManualIT {
    private static final Pattern FILE = Pattern.compile("(?s)```yaml\n(.*?)```");

    @Rule
    public final TemporaryFolder scratch = new TemporaryFolder();

    @Test
    public void eachPassesTheCheck() throws IOException {
        Path folder = scratch.getRoot().toPath();
        Files.createDirectories(folder.resolve("px4_msgs/msg"));
        Files.writeString(folder.resolve("px4_msgs/msg/Wind.msg"), "uint64 timestamp\n");
        for (String page : List.of("moving-from-the-agent", "devices", "fleet")) {
            String text = Files.readString(Distribution.home().resolve("docs/" + page + ".md"));
            List<String> files =
                    FILE.matcher(text).results().map(block -> block.group(1)).toList();
            assertFalse(page, files.isEmpty());
            for (String yaml : files) {
                Files.writeString(folder.resolve("gateway.yaml"), yaml);
                Launched.Result result = Launched.skybridge(folder, Map.of(), "check", "gateway.yaml")
                        .await();
                assertEquals(yaml + result.err(), 0, result.status());
            }
        }
    }
}
