package org.skybridge.record.bag;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.skybridge.record.mcap.Chunk;
import org.skybridge.record.mcap.DamageException;
import org.skybridge.record.mcap.Fields;
import org.skybridge.record.mcap.FileWindow;
import org.skybridge.record.mcap.Mcap;

/** Reads an MCAP file's messages in the order of their times. It holds only the chunks whose times overlap. */
final class McapMerge {
    /** Past this, a chunk waits until another is done, and its messages come late. */
    private static final long MAX_OPEN_BYTES = 48 << 20;

    private static final int MESSAGE_OVERHEAD_BYTES = 100;

    /** One chunk record, or a run of message records. */
    record Span(long fromNs, long toNs, long start, long length) {
        Span followedBy(Span next) {
            return new Span(Math.min(fromNs, next.fromNs), Math.max(toNs, next.toNs), start, length + next.length);
        }
    }

    private static final class OpenSpan {
        final long start;
        final List<Message> messages = new ArrayList<>();
        long bytes;
        int next;

        OpenSpan(long start) {
            this.start = start;
        }

        long nextNs() {
            return messages.get(next).logNs();
        }
    }

    private final Path path;
    private final FileWindow file;
    private final Map<Integer, Channel> channels;
    private final BagFile.Request request;
    private final BitSet wanted = new BitSet();
    private final PriorityQueue<OpenSpan> open =
            new PriorityQueue<>(Comparator.comparingLong(OpenSpan::nextNs).thenComparingLong(span -> span.start));
    private long openBytes;

    McapMerge(Path path, FileWindow file, Map<Integer, Channel> channels, BagFile.Request request) {
        this.path = path;
        this.file = file;
        this.channels = channels;
        this.request = request;
        channels.forEach((id, channel) -> wanted.set(id, request.channels().test(channel)));
    }

    void run(List<Span> spans) throws IOException, InterruptedException {
        spans.sort(Comparator.comparingLong(Span::fromNs).thenComparingLong(Span::start));
        for (Span span : spans) {
            if (span.toNs >= request.fromNs() && span.fromNs <= request.toNs()) {
                while (!open.isEmpty() && (open.element().nextNs() < span.fromNs || openBytes > MAX_OPEN_BYTES)) {
                    deliverFirst();
                }
                load(span);
            }
        }
        while (!open.isEmpty()) {
            deliverFirst();
        }
    }

    private void deliverFirst() throws IOException, InterruptedException {
        OpenSpan first = open.remove();
        request.sink().accept(first.messages.get(first.next++));
        if (first.next < first.messages.size()) {
            open.add(first);
        } else {
            openBytes -= first.bytes;
        }
    }

    private void load(Span span) throws IOException {
        OpenSpan loaded = new OpenSpan(span.start);
        try {
            ByteBuffer bytes = file.read(span.start, DamageException.checkSize("a record", span.length));
            Fields first = new Fields(bytes.duplicate().order(ByteOrder.LITTLE_ENDIAN));
            ByteBuffer records = first.u8() == Mcap.CHUNK
                    ? Chunk.open(first.part(first.u64())).records()
                    : McapFile.copy(bytes);
            loaded.bytes = records.limit();
            for (Fields all = new Fields(records); all.hasMore(); ) {
                int opcode = all.u8();
                Fields content = all.part(all.u64());
                if (opcode == Mcap.MESSAGE) {
                    add(content, loaded.messages);
                }
            }
        } catch (DamageException e) {
            request.damage().add(path, e.getMessage());
        }
        if (!loaded.messages.isEmpty()) {
            loaded.messages.sort(Comparator.comparingLong(Message::logNs));
            loaded.bytes += (long) loaded.messages.size() * MESSAGE_OVERHEAD_BYTES;
            openBytes += loaded.bytes;
            open.add(loaded);
        }
    }

    private void add(Fields content, List<Message> messages) throws DamageException {
        int id = content.u16();
        long sequence = content.u32();
        long logNs = content.u64();
        content.take(Long.BYTES);
        Channel channel = channels.get(id);
        if (channel == null) {
            request.damage().add(path, "a message has no channel");
        } else if (wanted.get(id) && request.includes(logNs)) {
            messages.add(new Message(channel, logNs, sequence, content.rest()));
        }
    }
}
