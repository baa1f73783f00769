package org.skybridge.record.capture;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.internal.text.Formats;

/**
 * One gateway's series of files in a user's folder, such as {@code flight_000012_2027-01-02_14-13-16Z.mcap}. It names
 * them, deletes the oldest to stay within limits, and leaves the disk some room. The number gives the order, since a
 * vehicle's clock may start anew at each boot.
 *
 * <p>The hidden file {@code .flight.owner} names the gateway that the series belongs to, and is locked while that records.
 * Further gateways take the series {@code flight2}, {@code flight3} and so on.
 */
public final class OwnFiles implements Closeable {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd_HH-mm-ss'Z'").withZone(ZoneOffset.UTC);
    private static final Pattern NAME =
            Pattern.compile("(flight\\d*)_(\\d{6,18})_\\d{4}-\\d\\d-\\d\\d_\\d\\d-\\d\\d-\\d\\dZ\\.mcap");
    private static final int MAX_SERIES = 1000;
    private static final int MAX_OWNER_BYTES = 8192;
    private static final long MAX_RESERVE_BYTES = 1_000_000_000;
    private static final int RESERVE_PERCENT = 5;

    /** The size of a folder's file system, and how much of it this process may still use. */
    public record Space(long totalBytes, long freeBytes) {}

    private final Path folder;
    private final String owner;
    private final Supplier<Space> disk;

    private volatile String series = "flight";

    /** The owner's file. Its lock lasts while this is open. */
    private @Nullable FileChannel claim;

    /** {@code owner} tells this gateway from others, and stays the same when it starts again. */
    public OwnFiles(Path folder, String owner) {
        this(
                folder,
                owner,
                () -> new Space(folder.toFile().getTotalSpace(), folder.toFile().getUsableSpace()));
    }

    public OwnFiles(Path folder, String owner, Supplier<Space> disk) {
        this.folder = folder;
        this.owner = owner.trim();
        this.disk = disk;
    }

    /** Oldest first. Call {@link #next} before it. */
    public List<Path> list() throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.map(file -> Map.entry(numberOf(file), file))
                    .filter(file ->
                            file.getKey() >= 0 && Files.isRegularFile(file.getValue(), LinkOption.NOFOLLOW_LINKS))
                    .sorted(Map.Entry.<Long, Path>comparingByKey().thenComparing(Map.Entry::getValue))
                    .map(Map.Entry::getValue)
                    .toList();
        }
    }

    /** Makes the folder, claims a series, and names its next file. */
    public Path next(Instant now) throws IOException {
        if (!Files.isDirectory(folder)) {
            if (Files.exists(folder)) {
                throw new NotDirectoryException(folder.toString());
            }
            Files.createDirectories(folder);
        }
        if (Files.notExists(ownerFile(series))) {
            close();
        }
        // Its own series comes before a free one, or its older files would never be deleted.
        for (boolean takesFree : List.of(false, true)) {
            for (int number = 1; claim == null && number <= MAX_SERIES; number++) {
                tryClaim(number == 1 ? "flight" : "flight" + number, takesFree);
            }
        }
        if (claim == null) {
            throw new IOException(MAX_SERIES + " other gateways have recorded there");
        }
        long number = list().stream().mapToLong(this::numberOf).max().orElse(0) + 1;
        return folder.resolve(String.format(Locale.ROOT, "%s_%06d_%s.mcap", series, number, TIME.format(now)));
    }

    /** The lock keeps apart two gateways that go by one name, as in two containers. */
    private void tryClaim(String candidate, boolean takesFree) throws IOException {
        Path path = ownerFile(candidate);
        if (Files.exists(path) ? !Files.isWritable(path) : !takesFree) {
            return;
        }
        FileChannel file =
                FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
        try {
            // It is read before it is locked too, since even a short lock would turn its owner away.
            if (isOwnOrFree(file) && file.tryLock() != null && isOwnOrFree(file)) {
                if (ownerIn(file).isEmpty()) {
                    file.write(StandardCharsets.UTF_8.encode(owner + "\n"), 0);
                    file.force(false);
                }
                series = candidate;
                claim = file;
            }
        } catch (OverlappingFileLockException e) {
            throw new IOException("the recording before has not ended yet", e);
        } finally {
            if (claim == null) {
                file.close();
            }
        }
    }

    private boolean isOwnOrFree(FileChannel file) throws IOException {
        return List.of("", owner).contains(ownerIn(file));
    }

    /** Empty too where a power cut has left zeros. */
    private static String ownerIn(FileChannel file) throws IOException {
        byte[] bytes = Channels.newInputStream(file.position(0)).readNBytes(MAX_OWNER_BYTES);
        return new String(bytes, StandardCharsets.UTF_8).trim();
    }

    private Path ownerFile(String ofSeries) {
        return folder.resolve("." + ofSeries + ".owner");
    }

    /**
     * Deletes the oldest files until {@code wantedBytes} more fit, both within the limit and on the disk, of which 5 % or
     * 1 GB stays free, whichever is less. It reads the folder, so ask for a megabyte or more at a time.
     *
     * @param current is being written or is about to be, and stays
     * @return the files that were deleted
     * @throws IOException if even deleting all the others would not make that room; then none is deleted
     */
    public List<Path> makeRoom(Path current, long wantedBytes, long maxBytes) throws IOException {
        List<Path> older = list().stream().filter(file -> !file.equals(current)).toList();
        // A file that the user takes away meanwhile counts as empty.
        long[] sizes = older.stream().mapToLong(file -> file.toFile().length()).toArray();
        Space space = disk.get();
        long reserve = Math.min(space.totalBytes() / 100 * RESERVE_PERCENT, MAX_RESERVE_BYTES);
        long overLimit = Arrays.stream(sizes).sum() + current.toFile().length() + wantedBytes - maxBytes;
        long overDisk = wantedBytes + reserve - space.freeBytes();
        long freed = 0;
        int count = 0;
        while (count < sizes.length && freed < Math.max(overLimit, overDisk)) {
            freed += sizes[count++];
        }
        if (freed < overDisk) {
            throw new IOException("the disk has only " + Formats.bytes((double) space.freeBytes()) + " free, and "
                    + Formats.bytes((double) reserve) + " are left to other programs");
        }
        if (freed < overLimit) {
            throw new IOException("one file would pass the limit of " + Formats.bytes((double) maxBytes));
        }
        List<Path> oldest = older.subList(0, count);
        for (Path file : oldest) {
            Files.deleteIfExists(file);
        }
        return oldest;
    }

    /** Negative if the file is not of this series. */
    private long numberOf(Path file) {
        Matcher parts = NAME.matcher(file.getFileName().toString());
        return parts.matches() && parts.group(1).equals(series) ? Long.parseLong(parts.group(2)) : -1;
    }

    /** Unlocks the series, which keeps its owner. */
    @Override
    public void close() throws IOException {
        FileChannel held = claim;
        claim = null;
        if (held != null) {
            held.close();
        }
    }
}
