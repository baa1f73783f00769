package org.skybridge.link.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.Store;
import org.skybridge.api.topic.Sample;

/**
 * The newest samples of one session's durable writers. They lie in a mapped file, so each outlives the process from
 * the moment that it is stored. While the file is being made, they lie on the heap. On the loop.
 *
 * <pre>
 * file: "SKYR" | format u32 | cells | 0 u64
 * cell: capacity u32 | CRC-32 u32 of the rest | writer u32 | length u32 | order u56 | encoding u8 | bytes
 * </pre>
 */
final class RetainedSamples {
    static final String SUFFIX = ".retained";

    private static final long MAGIC_AND_FORMAT = 0x534B5952_00000001L;
    private static final int FIRST_BYTES = 16 << 10;
    static final int MAX_BYTES = 1 << 20;
    private static final int SMALLEST_CELL = 64;
    private static final int CHECKED_AT = 8;
    private static final int LENGTH_AT = 12;
    private static final int ORDER_AT = 16;
    private static final int BYTES_AT = 24;

    /** By their numbers in the file. */
    private static final List<Sample.Encoding> ENCODINGS =
            List.of(Sample.Encoding.CDR_LE, Sample.Encoding.CDR_BE, Sample.Encoding.OPAQUE);

    private record Cell(int at, int capacity) {}

    private final IntConsumer makeFile;
    private final Runnable onFull;

    private final CRC32 crc = new CRC32();
    private final Map<Integer, History> histories = new HashMap<>();
    private final List<Cell> free = new ArrayList<>();
    private ByteBuffer image = ByteBuffer.allocate(0);
    private int end = Long.BYTES;
    private long order;

    /**
     * @param makeFile replaces the file by one of so many zeros off the loop, and hands its mapping to {@link #adopt}
     * @param onFull runs when a sample finds no room
     */
    RetainedSamples(IntConsumer makeFile, Runnable onFull) {
        this.makeFile = makeFile;
        this.onFull = onFull;
    }

    static Path beside(Path sessionFile) {
        return sessionFile.resolveSibling(
                String.valueOf(sessionFile.getFileName()).replace(".session", SUFFIX));
    }

    /** It blocks. */
    static ByteBuffer create(Path file, int bytes) throws IOException {
        // An earlier mapping keeps its own file, which is never cut short under it.
        Files.deleteIfExists(file);
        return SessionFile.create(file, new byte[bytes]);
    }

    /** Takes up an earlier process's file. A cell that is damaged, or was half written at a kill, is left out. */
    void load(ByteBuffer mapped) {
        if (mapped.capacity() < FIRST_BYTES || mapped.getLong(0) != MAGIC_AND_FORMAT) {
            return;
        }
        image = mapped;
        List<Cell> sound = new ArrayList<>();
        for (int capacity = image.getInt(end);
                capacity >= SMALLEST_CELL && Integer.bitCount(capacity) == 1 && fits(capacity, image.capacity());
                capacity = image.getInt(end)) {
            Cell cell = new Cell(end, capacity);
            (isSound(cell) ? sound : free).add(cell);
            end += capacity;
        }
        sound.sort(Comparator.comparingLong(cell -> image.getLong(cell.at() + ORDER_AT)));
        for (Cell cell : sound) {
            order = image.getLong(cell.at() + ORDER_AT) >>> Byte.SIZE;
            historyOf(image.getInt(cell.at() + CHECKED_AT)).cells.add(cell);
        }
    }

    private boolean isSound(Cell cell) {
        int length = image.getInt(cell.at() + LENGTH_AT);
        return length >= 0
                && length <= cell.capacity() - BYTES_AT
                && Byte.toUnsignedInt(image.get(cell.at() + BYTES_AT - 1)) < ENCODINGS.size()
                && image.getInt(cell.at() + Integer.BYTES) == checksum(cell, length);
    }

    /** Moves into a new file, unless the samples have outgrown it meanwhile. False if it cannot be written. */
    boolean adopt(ByteBuffer mapped) {
        if (mapped.capacity() != image.capacity()) {
            return true;
        }
        if (!SessionFile.put(mapped, 0, 1)) {
            return false;
        }
        mapped.put(Long.BYTES, image, Long.BYTES, end).putLong(0, MAGIC_AND_FORMAT);
        image = mapped;
        return true;
    }

    /** Asks for a file again, if the samples are in none. */
    void retry() {
        if (!image.isDirect() && image.capacity() > 0) {
            makeFile.accept(image.capacity());
        }
    }

    Store.History open(int writer, int depth) {
        History history = historyOf(writer);
        history.depth = depth;
        return history;
    }

    private History historyOf(int writer) {
        return histories.computeIfAbsent(writer, History::new);
    }

    /** The session is over. */
    void clear() {
        histories.values().forEach(history -> history.cells.clear());
        histories.clear();

        free.clear();
        end = Long.BYTES;
        if (image.capacity() > 0) {
            putHead(end, 0);
        }
    }

    private @Nullable Cell allocate(int bytes) {
        for (int i = 0; i < free.size(); i++) {
            if (free.get(i).capacity() >= bytes) {
                return free.remove(i);
            }
        }
        int capacity = Math.max(SMALLEST_CELL, 2 * Integer.highestOneBit(bytes - 1));
        if (!fits(capacity, MAX_BYTES)) {
            return null;
        }
        if (!fits(capacity, image.capacity())) {
            moveToHeap(Math.max(FIRST_BYTES, 2 * Integer.highestOneBit(end + capacity + Long.BYTES - 1)));
        }
        Cell cell = new Cell(end, capacity);
        end += capacity;
        putHead(end, 0);
        return cell;
    }

    private boolean fits(int cellBytes, int fileBytes) {
        return cellBytes <= fileBytes - end - Long.BYTES;
    }

    private void moveToHeap(int bytes) {
        ByteBuffer before = image;
        image = ByteBuffer.allocate(bytes).put(0, before, 0, before.capacity());
        if (before.isDirect()) {
            // The file is out of date from now on.
            SessionFile.put(before, 0, 0);
        }
        makeFile.accept(bytes);
    }

    /** Every change begins with this store, which shows whether the file has gone bad. */
    private void putHead(int at, long head) {
        if (image.isDirect() && !SessionFile.put(image, at, head)) {
            moveToHeap(image.capacity());
        }
        image.putLong(at, head);
    }

    private void erase(Cell cell) {
        putHead(cell.at(), (long) cell.capacity() << Integer.SIZE);
        image.putInt(cell.at() + LENGTH_AT, -1);
    }

    private void write(Cell cell, int writer, Sample sample) {
        erase(cell);
        int at = cell.at();
        image.putInt(at + CHECKED_AT, writer)
                .putInt(at + LENGTH_AT, sample.length())
                .putLong(at + ORDER_AT, ++order << Byte.SIZE | ENCODINGS.indexOf(sample.encoding()))
                .put(at + BYTES_AT, sample.buffer(), sample.offset(), sample.length());
        image.putInt(at + Integer.BYTES, checksum(cell, sample.length()));
    }

    private int checksum(Cell cell, int length) {
        crc.reset();
        crc.update(image.limit(cell.at() + BYTES_AT + length).position(cell.at() + CHECKED_AT));
        image.clear();
        return (int) crc.getValue();
    }

    private final class History implements Store.History {
        final ArrayDeque<Cell> cells = new ArrayDeque<>(2);
        int depth;
        private final int writer;

        History(int writer) {
            this.writer = writer;
        }

        @Override
        public List<Sample> samples() {
            return cells.stream()
                    .map(cell -> new Sample()
                            .copy(image, cell.at() + BYTES_AT, image.getInt(cell.at() + LENGTH_AT))
                            .stamp(ENCODINGS.get(image.get(cell.at() + BYTES_AT - 1)), 0, 0, 0))
                    .toList();
        }

        /** Where room is short, older samples give way, so that none of them is ever taken for the newest. */
        @Override
        public void add(Sample sample) {
            int bytes = BYTES_AT + sample.length();
            Cell cell = cells.size() < depth ? allocate(bytes) : null;
            while (cell == null && !cells.isEmpty()) {
                cell = cells.remove();
                if (cell.capacity() < bytes) {
                    release(cell);
                    cell = allocate(bytes);
                }
            }
            if (cell != null) {
                write(cell, writer, sample);
                cells.add(cell);
            } else {
                onFull.run();
            }
        }

        private void release(Cell cell) {
            erase(cell);
            free.add(cell);
        }

        @Override
        public void close() {
            cells.forEach(this::release);
            cells.clear();
            histories.remove(writer, this);
        }
    }
}
