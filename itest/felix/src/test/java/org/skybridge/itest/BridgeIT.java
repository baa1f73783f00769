package org.skybridge.itest;

import static org.junit.Assert.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.Test;
import org.osgi.framework.FrameworkUtil;
import org.osgi.service.cm.Configuration;
import org.osgi.service.cm.ConfigurationAdmin;
import org.skybridge.internal.core.GatewayFile;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.Plan;
import org.skybridge.testkit.Await;

public class BridgeIT extends OnFelix {
    private static String carrying(String topic) {
        return "links: {}\nroutes: [{ from: local, to: local, topic: " + topic + " }]\n";
    }

    private void awaitTopic(String topic) {
        Await.until(
                topic,
                () -> service(Links.class).plan().rules().stream()
                        .anyMatch(rule -> rule.topic().matches(topic)));
    }

    @Test
    public void configurationAdminOverridesTheFileUntilItIsDeleted() throws Exception {
        apply(carrying("/file"));
        Configuration configuration = service(ConfigurationAdmin.class).getConfiguration("org.skybridge.bridge", "?");
        configuration.update(FrameworkUtil.asDictionary(Map.of("yaml", carrying("/text"))));
        awaitTopic("/text");
        configuration.update(FrameworkUtil.asDictionary(Map.of("yaml", "link: {}")));
        Await.until("the error", () -> service(GatewayFile.class).problem().contains("did you mean 'links'"));
        awaitTopic("/text");
        configuration.delete();
        awaitTopic("/file");
    }

    @Test
    public void thePlanOutlastsTheBridgeWhichThenCatchesUp() throws Exception {
        apply(carrying("/before"));
        Plan running = service(Links.class).plan();
        bundle("bridge").stop();
        Files.writeString(Path.of(context.getProperty("skybridge.file")), carrying("/after"));
        assertEquals(running, service(Links.class).plan());
        bundle("bridge").start();
        awaitTopic("/after");
    }
}
