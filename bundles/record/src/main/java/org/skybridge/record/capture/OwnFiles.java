package org.skybridge.record.capture;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.skybridge.internal.text.Formats;

/**
 * A series of files that the gateway writes into a user's folder, such as {@code flight_000012_2027-01-02_14-13-16Z.mcap}.
 * It names them, deletes the oldest to stay within limits, and leaves the disk some room. Only a file with such a name is
 * ever deleted, so renaming one keeps it. The number gives the order, since a vehicle's clock may start anew at each
 * boot. It blocks, so not on the loop.
 */
public final class OwnFiles {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd_HH-mm-ss'Z'").withZone(ZoneOffset.UTC);
    private static final long MAX_RESERVE_BYTES = 1_000_000_000;
    private static final int RESERVE_PERCENT = 5;

    /** The size of a folder's file system, and how much of it this process may still use. */
    public record Space(long totalBytes, long freeBytes) {}

    /** Measures the file system. Tests put a smaller one in its place. */
    public interface Disk {
        Space measure(Path folder) throws IOException;
    }

    private final Path folder;
    private final String prefix;
    private final String suffix;
    private final Pattern name;
    private final Disk disk;

    /** The suffix includes its dot. */
    public OwnFiles(Path folder, String prefix, String suffix) {
        this(folder, prefix, suffix, OwnFiles::measure);
    }

    public OwnFiles(Path folder, String prefix, String suffix, Disk disk) {
        this.folder = folder;
        this.prefix = prefix;
        this.suffix = suffix;
        this.disk = disk;
        name = Pattern.compile(Pattern.quote(prefix) + "_(\\d{6,18})_\\d{4}-\\d\\d-\\d\\d_\\d\\d-\\d\\d-\\d\\dZ"
                + Pattern.quote(suffix));
    }

    /** Oldest first. */
    public List<Path> list() throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.filter(file ->
                            numberOf(file) >= 0 && Files.isRegularFile(file, java.nio.file.LinkOption.NOFOLLOW_LINKS))
                    .sorted(Comparator.comparingLong(this::numberOf).thenComparing(Comparator.naturalOrder()))
                    .toList();
        }
    }

    /** Makes the folder, and names the next file. Open that with {@code CREATE_NEW}. */
    public Path next(Instant now) throws IOException {
        if (!Files.isDirectory(folder)) {
            if (Files.exists(folder)) {
                throw new java.nio.file.NotDirectoryException(folder.toString());
            }
            Files.createDirectories(folder);
        }
        long number = list().stream().mapToLong(this::numberOf).max().orElse(0) + 1;
        return folder.resolve(
                String.format(java.util.Locale.ROOT, "%s_%06d_%s%s", prefix, number, TIME.format(now), suffix));
    }

    /**
     * Deletes the oldest files until {@code wantedBytes} more fit, both within the limits and on the disk, of which 5 % or
     * 1 GB stays free, whichever is less. The newest file is the one being written, and stays. It reads the folder, so ask
     * for a megabyte or more at a time.
     *
     * @return the files that were deleted
     * @throws IOException if even deleting all the others would not make that room; then none is deleted
     */
    public List<Path> makeRoom(long wantedBytes, long maxBytes, int maxFiles) throws IOException {
        List<Path> files = list();
        // A file that the user takes away meanwhile counts as empty.
        long[] sizes = files.stream().mapToLong(file -> file.toFile().length()).toArray();
        Space space = disk.measure(folder);
        long reserve = Math.min(space.totalBytes() / 100 * RESERVE_PERCENT, MAX_RESERVE_BYTES);
        long overLimit = java.util.Arrays.stream(sizes).sum() + wantedBytes - maxBytes;
        long overDisk = wantedBytes + reserve - space.freeBytes();
        long freed = 0;
        int count = 0;
        while (count < files.size() - 1 && (freed < Math.max(overLimit, overDisk) || files.size() - count > maxFiles)) {
            freed += sizes[count++];
        }
        if (freed < overDisk) {
            throw new IOException("the disk has only " + Formats.bytes((double) space.freeBytes()) + " free, and "
                    + Formats.bytes((double) reserve) + " are left to other programs");
        }
        if (freed < overLimit) {
            throw new IOException("one file would pass the limit of " + Formats.bytes((double) maxBytes));
        }
        List<Path> oldest = files.subList(0, count);
        for (Path file : oldest) {
            Files.deleteIfExists(file);
        }
        return oldest;
    }

    /** Negative if the file is not of this series. */
    private long numberOf(Path file) {
        Matcher parts = name.matcher(file.getFileName().toString());
        return parts.matches() ? Long.parseLong(parts.group(1)) : -1;
    }

    private static Space measure(Path folder) {
        return new Space(folder.toFile().getTotalSpace(), folder.toFile().getUsableSpace());
    }
}
