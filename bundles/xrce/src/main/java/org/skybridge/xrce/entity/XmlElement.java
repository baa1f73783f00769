package org.skybridge.xrce.entity;

import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.MissingResourceException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;
import org.skybridge.xrce.wire.Xrce;

/** An element of a small XML document. Names are in lower case. */
record XmlElement(String name, int line, Map<String, String> attributes, String text, List<XmlElement> children) {
    private static final int MAX_DEPTH = 32;
    private static final Pattern PROLOG = Pattern.compile("\\A\\uFEFF?(\\s*+)(?:<\\?xml\\s[^>]*+>)?");
    /** Fast DDS takes attributes with no space between them, and eProsima's examples are written so. */
    private static final Pattern CROWDED_ATTRIBUTE = Pattern.compile("(=\"[^\"<=]*+\")(?=[A-Za-z_])");

    /** A factory that resolves no entity and reads no DTD. */
    static XMLInputFactory newFactory() {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        factory.setProperty(XMLInputFactory.IS_NAMESPACE_AWARE, false);
        return factory;
    }

    /** An element around the whole text, which may hold several, as Fast DDS allows. */
    static XmlElement parse(XMLInputFactory factory, String xml) throws CreateRefusedException {
        String content = CROWDED_ATTRIBUTE
                .matcher(PROLOG.matcher(xml).replaceFirst("$1"))
                .replaceAll("$1 ");
        if (content.contains("<!DOCTYPE")) {
            throw new CreateRefusedException(Xrce.DDS_ERROR, "XML with a DOCTYPE is not read");
        }
        try {
            XMLStreamReader reader = factory.createXMLStreamReader(new StringReader("<xml>" + content + "</xml>"));
            reader.nextTag();
            return read(reader, 0);
        } catch (XMLStreamException e) {
            String reason = String.valueOf(e.getMessage()).replaceFirst("(?s).*?Message: ", "");
            throw refusal(e.getLocation() == null ? 1 : e.getLocation().getLineNumber(), reason);
        } catch (MissingResourceException e) {
            // The JDK's parser has no text for a few of its own errors.
            throw new CreateRefusedException(Xrce.DDS_ERROR, "the XML is not well formed");
        }
    }

    /** The text at the end of a path of child names; empty if there is no such element. */
    String textAt(String... path) {
        XmlElement found = at(path);
        return found == null ? "" : found.text;
    }

    @Nullable
    XmlElement at(String... path) {
        XmlElement found = this;
        for (int i = 0; i < path.length && found != null; i++) {
            String wanted = path[i];
            found = found.children.stream()
                    .filter(child -> child.name.equals(wanted))
                    .findFirst()
                    .orElse(null);
        }
        return found;
    }

    String attribute(String key) {
        return attributes.getOrDefault(key, "");
    }

    /** This element and all below it, in document order. */
    Stream<XmlElement> all() {
        return Stream.concat(Stream.of(this), children.stream().flatMap(XmlElement::all));
    }

    CreateRefusedException refusal(String reason) {
        return refusal(line, reason);
    }

    private static CreateRefusedException refusal(int line, String reason) {
        return new CreateRefusedException(Xrce.DDS_ERROR, "line " + line + ": " + reason);
    }

    private static XmlElement read(XMLStreamReader reader, int depth)
            throws XMLStreamException, CreateRefusedException {
        int line = reader.getLocation().getLineNumber();
        if (depth > MAX_DEPTH) {
            throw refusal(line, "elements are nested more than " + MAX_DEPTH + " deep");
        }
        String name = reader.getLocalName().toLowerCase(Locale.ROOT);
        Map<String, String> attributes = new HashMap<>();
        for (int i = 0; i < reader.getAttributeCount(); i++) {
            attributes.put(reader.getAttributeLocalName(i).toLowerCase(Locale.ROOT), reader.getAttributeValue(i));
        }
        StringBuilder text = new StringBuilder();
        List<XmlElement> children = new ArrayList<>();
        for (int event = reader.next(); event != XMLStreamConstants.END_ELEMENT; event = reader.next()) {
            if (event == XMLStreamConstants.START_ELEMENT) {
                children.add(read(reader, depth + 1));
            } else if (event == XMLStreamConstants.CHARACTERS || event == XMLStreamConstants.CDATA) {
                text.append(reader.getText());
            }
        }
        return new XmlElement(name, line, attributes, text.toString().strip(), children);
    }
}
