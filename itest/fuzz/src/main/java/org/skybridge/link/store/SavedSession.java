package org.skybridge.link.store;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import org.skybridge.api.wire.Medium;
import org.skybridge.fuzz.Target;
import org.skybridge.link.peer.PeerPlace;
import org.skybridge.sim.machine.Wiring;

/** Lets the fuzzer write and read a session's file, and hand the session to a link. */
public final class SavedSession {
    private final SessionFile.Contents contents;
    private final int[] numbers;

    public SavedSession(String port, String far, byte[] record, int[] numbers) {
        contents = new SessionFile.Contents(1, "", "xrce-agent", new PeerPlace(port, "", far, Medium.DATAGRAM), record);
        this.numbers = Arrays.copyOf(numbers, SessionFile.NUMBERS);
    }

    /** Returns the file's bytes. */
    public byte[] write(Path file) throws IOException {
        Files.write(file, Wiring.copy(head()));
        SessionFile.write(file, contents);
        return Files.readAllBytes(file);
    }

    /** Whether the file holds this very session; empty if it is vacant or refused. */
    public Optional<Boolean> isReadFrom(Path file) {
        int[] found = new int[SessionFile.NUMBERS];
        try {
            return Optional.ofNullable(SessionFile.read(file, found))
                    .map(read -> read.place().equals(contents.place())
                            && Arrays.equals(read.record(), contents.record())
                            && Arrays.equals(found, numbers));
        } catch (IOException refused) {
            return Optional.empty();
        }
    }

    public void leaveIn(SessionFolder folder, String link) {
        LinkStore store = folder.of(link);
        store.add(new SavedSlot(store, null, null, contents, numbers.clone()));
    }

    /** The product maps a file for this, and a mapping for each input would outrun the collector. */
    private ByteBuffer head() {
        ByteBuffer head = Head.BUFFER;
        SessionFile.putRevision(head, contents.revision());
        for (int i = 0; i < numbers.length; i++) {
            SessionFile.putNumber(head, i, numbers[i]);
        }
        return head;
    }

    private static final class Head {
        static final ByteBuffer BUFFER = map();

        private static ByteBuffer map() {
            try {
                return SessionFile.create(Target.scratchFile());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
