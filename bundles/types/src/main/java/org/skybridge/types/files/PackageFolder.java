package org.skybridge.types.files;

import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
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

/** A folder with definitions in its {@code msg}, {@code srv} or {@code action}, or in folders within those. */
record PackageFolder(Path folder, List<Path> files) {
    static final String MANIFEST = "package.xml";
    static final List<String> KINDS = List.of("msg", "srv", "action");

    private static final String IDL = "idl";
    private static final int MAX_DEPTH = 8;
    private static final int MAX_FILE_MEBIBYTES = 1;

    private static final List<String> PX4_FILES = List.of("SensorCombined.msg", "VehicleCommand.msg");

    /** Its list of files is empty if the folder is no such package. */
    static PackageFolder at(Path folder) throws IOException {
        List<Path> files = new ArrayList<>();
        for (String kind : KINDS) {
            if (Files.isDirectory(folder.resolve(kind))) {
                collect(folder.resolve(kind), MAX_DEPTH, files);
            }
        }
        if (files.isEmpty() && Files.exists(folder.resolve(MANIFEST)) && !isInstalled(folder)) {
            // ROS 2 builds a package's definitions from a folder of any name.
            collect(folder, 1, files);
            files.removeIf(file -> extension(file).equals(IDL));
        }
        Collections.sort(files);
        return new PackageFolder(folder, files);
    }

    /** A folder that has a manifest is another package, as is PX4's {@code px4_msgs_old}. */
    private static void collect(Path from, int depth, List<Path> files) throws IOException {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(from, "[!.]*")) {
            for (Path entry : entries) {
                if (isDefinition(entry) || extension(entry).equals(IDL)) {
                    files.add(entry);
                } else if (depth > 0 && Files.isDirectory(entry) && !Files.exists(entry.resolve(MANIFEST))) {
                    collect(entry, depth - 1, files);
                }
            }
        }
    }

    /** An {@code .idl} file is one only within a package, since DDS itself has such files too. */
    static boolean isDefinition(Path file) {
        return KINDS.contains(extension(file));
    }

    private static String extension(Path file) {
        String name = String.valueOf(file.getFileName());
        return name.contains(".") ? name.substring(name.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT) : "";
    }

    private static boolean isInstalled(Path folder) {
        return folder.endsWith(Path.of("share", String.valueOf(folder.getFileName())));
    }

    /** Reads the definitions. A file that cannot be read, or that repeats a name, is reported and left out. */
    List<DefinitionText> read(String packageName, Consumer<String> onProblem) {
        Map<String, Path> byName = new LinkedHashMap<>();
        for (Path file : files) {
            // An install also has the request and the response of each service as .msg files.
            boolean generated = file.toString().matches(".*/srv/\\w+_(Request|Response)\\.msg");
            Path earlier = generated || !isDefinition(file) ? null : byName.putIfAbsent(nameOf(file), file);
            if (earlier != null) {
                onProblem.accept(Words.printable(file + ":1: left out, since " + earlier + " has the same name"));
            }
        }
        // An install also has each definition as .idl.
        files.stream().filter(file -> !isDefinition(file)).forEach(file -> byName.putIfAbsent(nameOf(file), file));
        List<DefinitionText> sources = new ArrayList<>();
        byName.forEach((name, file) -> {
            try {
                sources.add(new DefinitionText(packageName + "/" + name, file.toString(), text(file)));
            } catch (IOException e) {
                onProblem.accept(Words.printable(file + ":1: cannot be read: " + UserFiles.reason(e)));
            }
        });
        return sources;
    }

    /** Such as {@code msg/Pose}. */
    private String nameOf(Path file) {
        String name = String.valueOf(file.getFileName());
        String kind = isDefinition(file)
                ? extension(file)
                : folder.relativize(file).getName(0).toString();
        return kind + "/" + name.substring(0, name.lastIndexOf('.'));
    }

    /** The package's name. Refused if neither its package.xml nor its folder gives one. */
    String name() throws IOException {
        Path manifest = folder.resolve(MANIFEST);
        String own = String.valueOf(folder.getFileName());
        if (isInstalled(folder) && DefinitionParser.PACKAGE.matcher(own).matches()) {
            return own;
        }
        String declared = Files.isRegularFile(manifest) ? declaredName(manifest) : "";
        // The firmware's own tree calls itself px4, and its types are those of px4_msgs on the wire.
        if ((declared.isEmpty() || declared.equals("px4"))
                && PX4_FILES.stream().allMatch(wanted -> files.stream().anyMatch(file -> file.endsWith(wanted)))) {
            return "px4_msgs";
        }
        if (!declared.isEmpty()) {
            return declared;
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
