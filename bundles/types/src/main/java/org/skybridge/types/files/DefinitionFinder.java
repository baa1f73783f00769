package org.skybridge.types.files;

import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.internal.text.Words;
import org.skybridge.types.definition.DefinitionText;

/** Finds packages in checkouts, workspaces and installs. As in a ROS overlay, the first of each name comes first. */
public final class DefinitionFinder {
    static final int MAX_DEPTH = 8;
    static final int MAX_FOLDERS = 50_000;

    private final Map<String, Found> packages = new LinkedHashMap<>();
    /** For each folder that was named, the packages that an earlier one has too. */
    private final Map<Path, Map<String, Found>> overlaid = new LinkedHashMap<>();

    private final Set<Path> visited = new HashSet<>();
    private final Set<Path> tooDeep = new HashSet<>();
    private final List<String> problems = new ArrayList<>();

    /** What an overlay hides in a sourced workspace is in no node, and an install has much that is no package. */
    private boolean inPrefixes;

    private record Found(Path root, Path folder, List<DefinitionText> sources) {}

    /** Refused if the folder cannot be read. */
    public void search(Path folder) {
        Path root = folder.toAbsolutePath().normalize();
        try {
            if (!Files.isDirectory(root.toRealPath())) {
                throw new NotDirectoryException(root.toString());
            }
            Path parent = root.getParent();
            boolean inPackage = parent != null
                    && PackageFolder.KINDS.contains(String.valueOf(root.getFileName()))
                    && !PackageFolder.at(parent).files().isEmpty();
            boolean known = visited.contains(root.toRealPath());
            int before = problems.size();
            if (!visit(root, parent != null && inPackage ? parent : root, 0) && !known && problems.size() == before) {
                problems.add(Words.printable(root + ": no package with definitions was found in it"));
            }
        } catch (IOException e) {
            throw new RefusedException(
                    Words.printable("cannot read the types folder " + folder + ": " + UserFiles.reason(e)), e);
        }
    }

    /** Takes the value of {@code AMENT_PREFIX_PATH}, whose entries need not exist. */
    public void searchPrefixes(String prefixPath) {
        inPrefixes = true;
        for (String prefix : prefixPath.split(File.pathSeparator, -1)) {
            Path share = Path.of(prefix, "share").toAbsolutePath();
            if (!prefix.isEmpty() && Files.isDirectory(share)) {
                tryVisit(share, share, MAX_DEPTH - 1);
            }
        }
    }

    /** The first package of each name. */
    public List<DefinitionText> sources() {
        return textsOf(packages);
    }

    /** The {@link #sources}, and then each named folder's other versions of those packages. */
    public List<List<DefinitionText>> releases() {
        return Stream.concat(Stream.of(packages), overlaid.values().stream())
                .map(DefinitionFinder::textsOf)
                .toList();
    }

    private static List<DefinitionText> textsOf(Map<String, Found> packages) {
        return packages.values().stream()
                .flatMap(found -> found.sources.stream())
                .toList();
    }

    public List<String> problems() {
        return List.copyOf(problems);
    }

    private boolean tryVisit(Path root, Path folder, int depth) {
        try {
            return visit(root, folder, depth);
        } catch (IOException e) {
            problems.add(Words.printable(folder + ": cannot be read: " + UserFiles.reason(e)));
            return false;
        }
    }

    /** Whether there was a package. */
    private boolean visit(Path root, Path folder, int depth) throws IOException {
        PackageFolder candidate = PackageFolder.at(folder);
        boolean first = visited.add(folder.toRealPath());
        if (!candidate.files().isEmpty()) {
            if (first) {
                add(root, candidate);
            }
            return true;
        }
        if (!first
                || (inPrefixes && depth == MAX_DEPTH)
                || (depth > 0 && Files.exists(folder.resolve(PackageFolder.MANIFEST)))) {
            return false;
        }
        if (visited.size() > MAX_FOLDERS) {
            throw new RefusedException(Words.printable(
                    root + " has more than " + MAX_FOLDERS + " folders; name the workspace or the package itself"));
        }
        if (Files.isDirectory(folder.resolve("share/ament_index"))) {
            return tryVisit(root, folder.resolve("share"), 0);
        }
        Set<Path> children = new TreeSet<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, "[!.]*")) {
            entries.forEach(children::add);
        }
        children.stream()
                .filter(PackageFolder::isDefinition)
                .findFirst()
                .ifPresent(file -> problems.add(Words.printable(file
                        + ":1: left out with those beside it, since it is in no package's msg, srv or action folder")));
        children.removeIf(entry -> !worthSearching(entry));
        if (depth == MAX_DEPTH && !children.isEmpty()) {
            if (tooDeep.add(root)) {
                problems.add(Words.printable(root + ": not searched below " + MAX_DEPTH + " folders, as in " + folder));
            }
            return false;
        }
        boolean found = false;
        for (Path child : children) {
            found |= tryVisit(root, child, depth + 1);
        }
        return found;
    }

    /** colcon marks its build, log and install folders alike, and only the last has what ROS nodes use. */
    private static boolean worthSearching(Path entry) {
        String name = String.valueOf(entry.getFileName());
        return Files.isDirectory(entry) && (name.equals("install") || !Files.exists(entry.resolve("COLCON_IGNORE")));
    }

    private void add(Path root, PackageFolder candidate) throws IOException {
        String name;
        try {
            name = candidate.name();
        } catch (RefusedException e) {
            problems.add(String.valueOf(e.getMessage()));
            return;
        }
        Found first = packages.get(name);
        Map<String, Found> release = first == null || first.root.equals(root) || inPrefixes
                ? packages
                : overlaid.computeIfAbsent(root, unused -> new LinkedHashMap<>());
        Found earlier = release.get(name);
        if (earlier == null) {
            release.put(name, new Found(root, candidate.folder(), candidate.read(name, problems::add)));
        } else if (earlier.root.equals(root) && differ(earlier.sources, candidate.read(name, problems::add))) {
            problems.add(Words.printable(candidate.folder() + ": left out, since " + earlier.folder + " has another "
                    + name + "; name the folder that you mean"));
        }
    }

    private static boolean differ(List<DefinitionText> used, List<DefinitionText> other) {
        Map<String, String> texts = used.stream().collect(Collectors.toMap(DefinitionText::name, DefinitionText::text));
        return other.stream().anyMatch(source -> !source.text().equals(texts.get(source.name())));
    }
}
