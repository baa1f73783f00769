package org.skybridge.mavlink.dialect;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.mavlink.Frames;
import org.skybridge.internal.support.Quantities;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.internal.text.Words;

/** Reads dialects in MAVLink's XML, with the files that they include. Other XML is passed over. It blocks. */
final class DialectReader {
    private static final int MAX_FILES = 256;
    private static final int MAX_MEBIBYTES = 8;

    private final Map<Path, String> stamps = new HashMap<>();
    private final List<MessageDefinition> definitions = new ArrayList<>();

    List<MessageDefinition> definitions() {
        return definitions;
    }

    boolean isCurrent() {
        return stamps.entrySet().stream().allMatch(file -> file.getValue().equals(stamp(file.getKey())));
    }

    private static String stamp(Path file) {
        return file.toFile().length() + " " + file.toFile().lastModified();
    }

    void read(Path written) {
        Path file = written.toAbsolutePath().normalize();
        if (stamps.putIfAbsent(file, stamp(file)) != null) {
            return;
        }
        if (stamps.size() > MAX_FILES) {
            throw new RefusedException(file + ": dialects have at most " + MAX_FILES + " files");
        }
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        List<Path> includes = new ArrayList<>();
        try {
            XMLStreamReader xml =
                    factory.createXMLStreamReader(new ByteArrayInputStream(UserFiles.read(file, MAX_MEBIBYTES)));
            try {
                parse(xml, file, includes);
            } catch (RefusedException | InvalidPathException e) {
                throw new RefusedException(file + ":" + xml.getLocation().getLineNumber() + ": " + e.getMessage(), e);
            }
        } catch (IOException e) {
            throw new RefusedException(file + ": " + UserFiles.reason(e), e);
        } catch (XMLStreamException e) {
            int line = e.getLocation() == null ? 1 : e.getLocation().getLineNumber();
            throw new RefusedException(
                    file + ":" + line + ": this is not well-formed XML: "
                            + String.valueOf(e.getMessage()).replaceFirst("(?s).*Message: ", ""),
                    e);
        }
        // A dialect is often copied without common.xml, whose messages are built in.
        includes.stream().filter(Files::exists).forEach(this::read);
    }

    private void parse(XMLStreamReader xml, Path file, List<Path> includes) throws XMLStreamException {
        boolean isRoot = true;
        while (xml.hasNext()) {
            if (xml.next() != XMLStreamConstants.START_ELEMENT) {
                continue;
            }
            if (isRoot && !xml.getLocalName().equals("mavlink")) {
                return;
            }
            isRoot = false;
            if (xml.getLocalName().equals("include")) {
                includes.add(file.resolveSibling(xml.getElementText().strip()));
            } else if (xml.getLocalName().equals("message")) {
                definitions.add(message(xml, file.endsWith("development.xml")));
            }
        }
    }

    private static MessageDefinition message(XMLStreamReader xml, boolean inDevelopment) throws XMLStreamException {
        int id = (int) Quantities.wholeNumber("a message's id", attribute(xml, "id"), 0, Frames.MAX_ID);
        String name = name(xml);
        List<Field> fields = new ArrayList<>();
        boolean extension = false;
        boolean draft = inDevelopment;
        while (xml.next() != XMLStreamConstants.END_ELEMENT
                || !xml.getLocalName().equals("message")) {
            if (xml.isStartElement()) {
                extension |= xml.getLocalName().equals("extensions");
                draft |= xml.getLocalName().equals("wip");
                if (xml.getLocalName().equals("field")) {
                    fields.add(Field.of(
                            attribute(xml, "type"),
                            name(xml),
                            extension,
                            "true".equals(xml.getAttributeValue(null, "instance"))));
                }
            }
        }
        return new MessageDefinition(id, name, fields, draft);
    }

    private static String name(XMLStreamReader xml) {
        String name = attribute(xml, "name");
        if (!name.matches("[A-Za-z_]\\w{0,127}")) {
            throw new RefusedException("'" + Words.printable(name) + "' is no name: it has letters, digits and _");
        }
        return name;
    }

    private static String attribute(XMLStreamReader xml, String name) {
        String value = xml.getAttributeValue(null, name);
        if (value == null) {
            throw new RefusedException("<" + xml.getLocalName() + "> has no '" + name + "'");
        }
        return value.strip();
    }
}
