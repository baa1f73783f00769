package org.skybridge.types.files;

import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.internal.text.Words;
import org.skybridge.types.definition.DefinitionParser;
import org.skybridge.types.definition.DefinitionText;

/** A folder with definitions in its {@code msg} or {@code srv}. */
record PackageFolder(Path folder, List<Path> files) {
    static final String MANIFEST = "package.xml";
    static final List<String> KINDS = List.of("msg", "srv");
    private static final int MAX_FILE_MEBIBYTES = 1;

    private static final List<String> PX4_FILES = List.of("SensorCombined.msg", "VehicleCommand.msg");

    /** Its list of files is empty if the folder is no such package. */
    static PackageFolder at(Path folder) throws IOException {
        List<Path> files = new ArrayList<>();
        for (String kind : KINDS) {
            if (Files.isDirectory(folder.resolve(kind))) {
                try (DirectoryStream<Path> found = Files.newDirectoryStream(folder.resolve(kind), "[!.]*." + kind)) {
                    found.forEach(files::add);
                }
            }
        }
        Collections.sort(files);
        return new PackageFolder(folder, files);
    }

    /** Reads the definitions. A file that cannot be read is reported and left out. */
    List<DefinitionText> read(String packageName, Consumer<String> onProblem) {
        List<DefinitionText> sources = new ArrayList<>();
        for (Path file : files) {
            String fileName = String.valueOf(file.getFileName());
            int dot = fileName.lastIndexOf('.');
            String name = packageName + "/" + fileName.substring(dot + 1) + "/" + fileName.substring(0, dot);
            try {
                sources.add(new DefinitionText(name, file.toString(), text(file)));
            } catch (IOException e) {
                onProblem.accept(Words.printable(file + ":1: cannot be read: " + UserFiles.reason(e)));
            }
        }
        return sources;
    }

    /** The package's name. Refused if neither its package.xml nor its folder gives one. */
    String name() throws IOException {
        Path manifest = folder.resolve(MANIFEST);
        String own = String.valueOf(folder.getFileName());
        if (folder.endsWith(Path.of("share", own))
                && DefinitionParser.PACKAGE.matcher(own).matches()) {
            return own;
        }
        if (Files.isRegularFile(manifest)) {
            return declaredName(manifest);
        }
        if (PX4_FILES.stream()
                .allMatch(file -> files.contains(folder.resolve("msg").resolve(file)))) {
            return "px4_msgs";
        }
        // An unpacked archive is called like my_msgs-main.
        Matcher start = DefinitionParser.PACKAGE.matcher(own);
        if (!start.lookingAt()) {
            throw new RefusedException(Words.printable(
                    folder + ": its package has no name; add a " + MANIFEST + ", or name the folder like my_msgs"));
        }
        return start.group();
    }

    private static String declaredName(Path manifest) throws IOException {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        int line = 1;
        try {
            XMLStreamReader xml = factory.createXMLStreamReader(
                    new StringReader(text(manifest).strip()));
            while (xml.hasNext()) {
                if (xml.next() == XMLStreamConstants.START_ELEMENT
                        && xml.getLocalName().equals("name")) {
                    line = xml.getLocation().getLineNumber();
                    String name = xml.getElementText().strip();
                    if (DefinitionParser.PACKAGE.matcher(name).matches()) {
                        return name;
                    }
                    break;
                }
            }
        } catch (XMLStreamException e) {
            line = e.getLocation() == null ? line : e.getLocation().getLineNumber();
            throw DefinitionParser.fault(manifest.toString(), line, "this is not well-formed XML");
        }
        throw DefinitionParser.fault(manifest.toString(), line, "it needs a name like <name>my_msgs</name>");
    }

    private static String text(Path file) throws IOException {
        String text = new String(UserFiles.read(file, MAX_FILE_MEBIBYTES), StandardCharsets.UTF_8);
        return text.substring(text.startsWith("\uFEFF") ? 1 : 0)
                .replace("\r\n", "\n")
                .replace('\r', '\n');
    }
}
