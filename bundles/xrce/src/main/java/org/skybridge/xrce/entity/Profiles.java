package org.skybridge.xrce.entity;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import javax.xml.stream.XMLInputFactory;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.internal.text.Words;
import org.skybridge.xrce.wire.Xrce;

/** Reads entities from Fast DDS profile XML: a device's own, or the named profiles of a link's {@code refs} file. */
public final class Profiles {
    private static final int MAX_DEVICE_CHARS = 64 << 10;
    private static final int MAX_FILE_MEBIBYTES = 1;

    /** What PX4 refers to with {@code UXRCE_DDS_PTCFG} 2. */
    private static final Name PX4_PARTICIPANT = new Name(Xrce.PARTICIPANT, "px4_participant");

    private static final Map<String, Integer> KINDS = Map.of(
            "participant", Xrce.PARTICIPANT,
            "topic", Xrce.TOPIC,
            "data_writer", Xrce.WRITER,
            "publisher", Xrce.WRITER,
            "data_reader", Xrce.READER,
            "subscriber", Xrce.READER,
            "requester", Xrce.REQUESTER,
            "replier", Xrce.REPLIER);
    private static final Set<String> INTERFACE_LISTS = Set.of("interfacewhitelist", "allowlist", "blocklist");
    private static final List<String> RELIABILITIES = List.of("BEST_EFFORT", "RELIABLE");
    private static final List<String> DURABILITIES = List.of("VOLATILE", "TRANSIENT_LOCAL", "TRANSIENT", "PERSISTENT");
    private static final List<String> HISTORIES = List.of("KEEP_LAST", "KEEP_ALL");

    private record Name(int kind, String profile) {}

    private final XMLInputFactory factory = XmlElement.newFactory();
    private final Map<Name, Entity> named = new HashMap<>();

    /** Blocks. It also loads the XML parser, which could take most of the second that PX4 waits for its first CREATE. */
    public Profiles(@Nullable String file) {
        try {
            parse(Xrce.PARTICIPANT, "<dds><participant><rtps><name>warm</name></rtps></participant></dds>");
            if (file != null) {
                load(readFile(file));
            }
        } catch (CreateRefusedException e) {
            throw new RefusedException("refs file " + file + ": " + e.getMessage(), e);
        }
        named.putIfAbsent(PX4_PARTICIPANT, new Entity.Participant(PX4_PARTICIPANT.profile(), 0, false));
    }

    public Entity find(int kind, String profile) throws CreateRefusedException {
        Entity entity = named.get(new Name(kind, profile));
        if (entity == null) {
            List<String> known = named.keySet().stream()
                    .filter(name -> name.kind() == kind)
                    .map(Name::profile)
                    .toList();
            String shown = profile.substring(0, Math.min(profile.length(), Topic.MAX_NAME));
            throw new CreateRefusedException(Xrce.DDS_ERROR, Words.unknown("profile", shown, known));
        }
        return entity;
    }

    Entity parse(int kind, String xml) throws CreateRefusedException {
        if (xml.length() > MAX_DEVICE_CHARS) {
            throw new CreateRefusedException(
                    Xrce.RESOURCES, "its XML is longer than " + MAX_DEVICE_CHARS + " characters");
        }
        if (kind == Xrce.PARTICIPANT && xml.isBlank()) {
            return new Entity.Participant("", 0, false);
        }
        XmlElement document = XmlElement.parse(factory, xml);
        XmlElement element = document.all()
                .filter(candidate -> KINDS.getOrDefault(candidate.name(), 0) == kind)
                .findFirst()
                .orElseThrow(
                        () -> new CreateRefusedException(Xrce.DDS_ERROR, "its XML describes no object of that kind"));
        return entity(kind, element, listsInterfaces(document));
    }

    private void load(String xml) throws CreateRefusedException {
        XmlElement document = XmlElement.parse(factory, xml);
        boolean listsInterfaces = listsInterfaces(document);
        for (XmlElement element : document.all().toList()) {
            Integer kind = KINDS.get(element.name());
            String profile = element.attribute("profile_name");
            if (kind != null
                    && !profile.isEmpty()
                    && named.put(new Name(kind, profile), entity(kind, element, listsInterfaces)) != null) {
                throw element.refusal("the profile '" + Words.printable(profile) + "' is defined twice");
            }
        }
        if (named.isEmpty()) {
            throw new CreateRefusedException(Xrce.DDS_ERROR, "it holds no Fast DDS profile with a profile_name");
        }
    }

    private static String readFile(String file) {
        try {
            return new String(UserFiles.read(Path.of(file), MAX_FILE_MEBIBYTES), StandardCharsets.UTF_8);
        } catch (IOException | InvalidPathException e) {
            throw new RefusedException("refs file " + file + ": " + UserFiles.reason(e), e);
        }
    }

    private static boolean listsInterfaces(XmlElement document) {
        return document.all().anyMatch(element -> INTERFACE_LISTS.contains(element.name()));
    }

    private static Entity entity(int kind, XmlElement element, boolean listsInterfaces) throws CreateRefusedException {
        return switch (kind) {
            case Xrce.PARTICIPANT ->
                new Entity.Participant(
                        element.textAt("rtps", "name"),
                        number(element.at("domainid")),
                        listsInterfaces && element.at("rtps", "usertransports") != null);
            case Xrce.TOPIC -> new Entity.TopicName(element.textAt("name"), element.textAt("datatype"));
            case Xrce.WRITER, Xrce.READER ->
                new Entity.Endpoint(0, element.textAt("topic", "name"), qos(kind, element));
            default ->
                new Entity.Service(
                        element.attribute("service_name"),
                        element.attribute("request_type"),
                        element.attribute("reply_type"),
                        element.textAt("request_topic_name"),
                        element.textAt("reply_topic_name"));
        };
    }

    private static Qos qos(int kind, XmlElement endpoint) throws CreateRefusedException {
        Qos unasked = Entity.Endpoint.defaultQos(kind);
        boolean reliable = isAboveFirst(endpoint.at("qos", "reliability", "kind"), RELIABILITIES, unasked.reliable());
        boolean durable = isAboveFirst(endpoint.at("qos", "durability", "kind"), DURABILITIES, unasked.durable());
        boolean keepsAll = isAboveFirst(endpoint.at("topic", "historyqos", "kind"), HISTORIES, false);
        int depth = keepsAll ? Qos.MAX_DEPTH : number(endpoint.at("topic", "historyqos", "depth"));
        return Entity.Endpoint.qos(kind, reliable, durable, depth);
    }

    /** Whether a policy's kind is any but the first of its list. */
    private static boolean isAboveFirst(@Nullable XmlElement kind, List<String> kinds, boolean absent)
            throws CreateRefusedException {
        if (kind == null) {
            return absent;
        }
        int index = kinds.indexOf(kind.text().toUpperCase(Locale.ROOT).replaceFirst("_[A-Z]+_QOS$", ""));
        if (index < 0) {
            throw kind.refusal(Words.unknown("kind", kind.text(), kinds));
        }
        return index > 0;
    }

    private static int number(@Nullable XmlElement element) throws CreateRefusedException {
        if (element == null) {
            return 0;
        }
        if (!element.text().matches("[0-9]{1,9}")) {
            throw element.refusal(element.name() + " must be a whole number");
        }
        return Integer.parseInt(element.text());
    }
}
