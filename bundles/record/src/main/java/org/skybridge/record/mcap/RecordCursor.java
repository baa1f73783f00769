package org.skybridge.record.mcap;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Steps through the records of a file, without reading the content of those that are not asked for. */
public final class RecordCursor {
    private final FileWindow file;
    private int opcode;
    private long start;
    private long end;

    public RecordCursor(FileWindow file, long position) {
        this.file = file;
        end = position;
    }

    /** False where no whole record follows. After a power cut a file may end in zeros, which are none. */
    public boolean next() throws IOException {
        long left = file.size() - end - Mcap.PREFIX_BYTES;
        if (end < 0 || left < 0) {
            return false;
        }
        ByteBuffer prefix = file.read(end, Mcap.PREFIX_BYTES);
        opcode = Byte.toUnsignedInt(prefix.get());
        long length = prefix.getLong();
        if (opcode == 0 || length < 0 || length > left) {
            return false;
        }
        start = end;
        end = start + Mcap.PREFIX_BYTES + length;
        return true;
    }

    /** The next record is the one at this position. */
    public void seek(long position) {
        end = position;
    }

    public int opcode() {
        return opcode;
    }

    public long start() {
        return start;
    }

    public long end() {
        return end;
    }

    /** The record with its prefix, lent until the file is read again. */
    public ByteBuffer whole() throws IOException {
        return file.read(start, DamageException.checkSize("a record", end - start));
    }

    public Fields content() throws IOException {
        return new Fields(whole().position(Mcap.PREFIX_BYTES));
    }
}
