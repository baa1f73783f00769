package org.skybridge.api.registry;

/** Names a topic node by its source (link, device, domain), its name and its instance. */
public record TopicId(String link, String device, int domain, String name, int instance) {
    /** The reserved link that stands for deployed bundles. */
    public static final String LOCAL = "local";

    /** Where a bundle publishes. Routes {@code from: local} read it. */
    public static TopicId fromLocal(String name) {
        return new TopicId(LOCAL, "out", 0, name, 0);
    }

    /** Where a bundle subscribes. Routes {@code to: local} end in it, and none reads it. */
    public static TopicId toLocal(String name) {
        return new TopicId(LOCAL, "in", 0, name, 0);
    }

    /** For people: {@code link/device@domain#instance}, without the parts that are empty or 0. */
    public String source() {
        return link
                + (device.isEmpty() ? "" : "/" + device)
                + (domain == 0 ? "" : "@" + domain)
                + (instance == 0 ? "" : "#" + instance);
    }

    public TopicId withInstance(int instance) {
        return new TopicId(link, device, domain, name, instance);
    }
}
