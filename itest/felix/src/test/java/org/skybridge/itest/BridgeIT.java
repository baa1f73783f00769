package org.skybridge.itest;

import static org.junit.Assert.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceReference;
import org.osgi.service.cm.Configuration;
import org.osgi.service.cm.ConfigurationAdmin;
import org.skybridge.internal.core.GatewayFile;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.yaml.ConfigSource;
import org.skybridge.internal.yaml.ErrorList;
import org.skybridge.internal.yaml.FileSnapshot;
import org.skybridge.internal.yaml.Section;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Loopback;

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

    /** The bridge reads a section and then applies it, and an update can fall between the two. */
    @Test
    public void settingsThatAReplacedBundleHasReadStartNothing() throws Exception {
        apply("links: {}\n");
        String folder = "{folder: '" + context.getProperty("skybridge.state") + "/logs'}";
        for (List<String> section : List.of(
                List.of("mavlink", "mavlink_log", folder),
                List.of("record", "record", folder),
                List.of("translate", "translate", "[]"),
                List.of("web", "web", "" + Loopback.freeTcpPort()))) {
            Runnable applying = read(section.get(1), section.get(2));
            update(section.get(0));
            applying.run();
            String name = "skybridge-" + section.get(0);
            Await.until(
                    "no thread " + name,
                    () -> Thread.getAllStackTraces().keySet().stream()
                            .noneMatch(thread -> thread.getName().startsWith(name)));
        }
    }

    private Runnable read(String key, String yaml) throws Exception {
        ServiceReference<Section> reference = context.getServiceReferences(
                        Section.class, "(" + Section.KEY + "=" + key + ")")
                .iterator()
                .next();
        FileSnapshot files = new FileSnapshot();
        ErrorList errors = new ErrorList();
        Runnable applying = context.getService(reference)
                .read(new ConfigSource.Text(yaml).parse(files, errors).orElseThrow(), files);
        errors.refuseIfAny();
        return applying;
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
