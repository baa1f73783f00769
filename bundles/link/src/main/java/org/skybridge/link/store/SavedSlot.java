package org.skybridge.link.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.Peer;
import org.skybridge.api.link.Store;
import org.skybridge.api.route.Device;
import org.skybridge.link.peer.LinkPeer;
import org.skybridge.link.peer.PeerPlace;
import org.skybridge.link.peer.PeerTable;

/** A session as the store keeps it: in memory, and written through to a file once that is mapped. On the loop. */
final class SavedSlot implements Store.Slot {

    /** The number that holds the peer's address in the framing plus one, so that 0 means none. */
    private static final int STATION = Store.NUMBERS;

    private final LinkStore store;
    private final @Nullable Path file;
    private final int[] numbers;
    private final RetainedSamples retained = new RetainedSamples(this::makeRetainedFile, this::onRetainedFull);

    /** What the writer is to write next. A newer record takes the place of one that waits. */
    private final AtomicReference<SessionFile.@Nullable Contents> unwritten = new AtomicReference<>();

    private volatile boolean created;
    private @Nullable ByteBuffer head;
    private long revision;
    private boolean valid;
    private boolean vacant;
    private String protocol = "";
    private @Nullable PeerPlace place;
    private byte[] record = new byte[0];
    private @Nullable LinkPeer peer;
    private @Nullable Device kept;

    SavedSlot(LinkStore store, @Nullable Path file) {
        this.store = store;
        this.file = file;
        numbers = new int[SessionFile.NUMBERS];
    }

    SavedSlot(LinkStore store, Path file, ByteBuffer head, SessionFile.Contents contents, int[] numbers) {
        this.store = store;
        this.file = file;
        this.head = head;
        this.numbers = numbers;
        created = true;
        valid = true;
        revision = contents.revision();
        protocol = contents.protocol();
        place = contents.place();
        record = contents.record();
    }

    /** Takes up the samples that an earlier process left beside the session's file. It blocks. */
    void loadRetained(Path sessionFile) throws IOException {
        Path samples = RetainedSamples.beside(sessionFile);
        if (Files.isRegularFile(samples)) {
            retained.load(SessionFile.map(samples));
        }
    }

    void begin(@Nullable LinkPeer owner, String ownersProtocol) {
        vacant = false;
        protocol = ownersProtocol;
        advance();
        retained.retry();
        for (int i = 0; i < numbers.length; i++) {
            set(i, 0);
        }
        if (owner == null) {
            place = PeerPlace.NOWHERE;
        } else {
            follow(owner);
        }
    }

    /** False if the link's engine cannot take it over. */
    boolean handTo(String heirsProtocol, PeerTable peers) {
        if (!valid || place == null || !protocol.equals(heirsProtocol)) {
            return false;
        }
        if (peer == null && !place.equals(PeerPlace.NOWHERE)) {
            follow(peers.restore(place, numbers[STATION] - 1));
        }
        return true;
    }

    private void follow(LinkPeer next) {
        peer = next;
        next.onMove = () -> notePlace(next);
        notePlace(next);
    }

    private void notePlace(LinkPeer moved) {
        set(STATION, moved.station + 1);
        PeerPlace next = moved.path == null ? null : PeerPlace.of(moved.path);
        if (next != null && !next.equals(place)) {
            place = next;
            if (valid) {
                save(record);
            }
        }
    }

    void forgetPeer() {
        if (peer != null) {
            peer.onMove = null;
        }
        peer = null;
        kept = null;
    }

    @Override
    public Peer peer() {
        return Objects.requireNonNull(peer);
    }

    @Override
    public int get(int index) {
        return numbers[index];
    }

    @Override
    public void set(int index, int number) {
        if (numbers[index] != number) {
            numbers[index] = number;
            if (head != null && !SessionFile.putNumber(head, index, number)) {
                onBadMapping();
            }
        }
    }

    @Override
    public Store.History history(int writer, int depth) {
        return retained.open(writer, depth);
    }

    @Override
    public byte[] record() {
        return record;
    }

    @Override
    public void invalidate() {
        if (valid) {
            advance();
        }
    }

    private void advance() {
        valid = false;
        revision++;
        putRevision();
    }

    private void putRevision() {
        if (head != null && !SessionFile.putRevision(head, vacant ? SessionFile.VACANT : revision)) {
            onBadMapping();
        }
    }

    @Override
    public void save(byte[] next) {
        advance();
        valid = true;
        record = next;
        if (file != null
                && place != null
                && unwritten.getAndSet(new SessionFile.Contents(revision, store.folder.boot, protocol, place, next))
                        == null) {
            store.write(this, file, () -> write(file));
        }
    }

    @Override
    public void keep(Device device) {
        kept = device;
    }

    @Override
    public @Nullable Device kept() {
        return kept;
    }

    @Override
    public void discard() {
        vacant = true;
        advance();

        retained.clear();
        record = new byte[0];
        place = null;
        forgetPeer();
        store.onDiscarded(this);
        if (file != null) {
            store.onWritten(file);
            store.onWritten(RetainedSamples.beside(file));
        }
    }

    private void onBadMapping() {
        store.onFailed(this, Objects.requireNonNull(file), "it has gone bad");
        startFileAgain();
    }

    void retry(Set<Path> failing) {
        if (failing.contains(file)) {
            startFileAgain();
        }
        retained.retry();
    }

    private void startFileAgain() {
        head = null;
        created = false;
        if (valid) {
            save(record);
        }
    }

    /** On the writer's thread. */
    private BooleanSupplier write(Path to) throws IOException {
        SessionFile.Contents contents = Objects.requireNonNull(unwritten.getAndSet(null));
        if (created) {
            SessionFile.write(to, contents);
            return () -> head != null;
        }
        ByteBuffer mapped = SessionFile.create(to);
        SessionFile.write(to, contents);
        created = true;
        return () -> adopt(mapped);
    }

    private boolean adopt(ByteBuffer mapped) {
        for (int i = 0; i < numbers.length; i++) {
            if (!SessionFile.putNumber(mapped, i, numbers[i])) {
                created = false;
                return false;
            }
        }
        head = mapped;
        putRevision();
        return head != null;
    }

    private void onRetainedFull() {
        store.onRetainedFull(this, place == null ? "" : place.far());
    }

    private void makeRetainedFile(int bytes) {
        if (file != null) {
            Path samples = RetainedSamples.beside(file);
            store.write(this, samples, () -> {
                ByteBuffer mapped = RetainedSamples.create(samples, bytes);
                return () -> retained.adopt(mapped);
            });
        }
    }
}
