package org.skybridge.demo;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.skybridge.internal.yaml.ConfigSource;
import org.skybridge.internal.yaml.ErrorList;
import org.skybridge.internal.yaml.FileSnapshot;
import org.skybridge.internal.yaml.Section;

/** Has the {@code web} bundle serve its page, as a gateway file would. Any thread but the loop's. */
final class LivePage {
    private static final int USUAL_PORT = 8765;
    private static final String PLOTS =
            "#plot=%1$s:pose.position.x,%1$s:pose.position.y".formatted(VehicleTopic.POSE.topic);

    private @Nullable Section web;
    private int port;

    /** The page's address, with a plot chosen. Empty without the bundle. */
    synchronized Optional<String> open() {
        port = DemoPlan.freeTcpPort(USUAL_PORT);
        use(web);
        return web == null ? Optional.empty() : Optional.of("http://127.0.0.1:" + port + "/" + PLOTS);
    }

    /** An updated bundle gets the same settings. */
    synchronized void use(@Nullable Section next) {
        web = next;
        if (next != null && port != 0) {
            // The vehicle's own side is left out, or each sample would show twice.
            String yaml = "{listen: %d, links: [%s, %s]}".formatted(port, DemoPlan.AGENT, DemoPlan.ROS);
            FileSnapshot files = new FileSnapshot();
            new ConfigSource.Text(yaml)
                    .parse(files, new ErrorList())
                    .ifPresent(value -> next.read(value, files).run());
        }
    }

    synchronized void lose(Section gone) {
        if (gone.equals(web)) {
            web = null;
        }
    }
}
