package org.skybridge.api.link;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.Handle;
import org.skybridge.api.route.Device;
import org.skybridge.api.topic.Sample;

/**
 * Keeps a link's sessions for its next engine, in this process or a later one. No method blocks or fails: where files
 * cannot be written, the link says so, and the sessions last as long as the process. On the loop.
 */
@ProviderType
public interface Store {
    /** How many numbers a slot has. */
    int NUMBERS = 1599;

    /** The newest samples of one durable writer. Closing it forgets them. */
    @ProviderType
    interface History extends Handle {
        /** Copies of what it holds, oldest first. */
        List<Sample> samples();

        /** As {@link Slot#set}, for a sample. A session keeps up to 1 MiB; past that, a writer's oldest give way. */
        void add(Sample sample);
    }

    /** One session: a record for what seldom changes, and numbers for what changes with each frame. */
    @ProviderType
    interface Slot {
        /** In an inherited slot, the far end that the session had. It is reached as soon as its wire is open. */
        Peer peer();

        int get(int index);

        /** From its return on, the number outlives the process. It allocates nothing and makes no system call. */
        void set(int index, int number);

        /** The history that the session keeps under a writer's number; in an inherited slot it may have samples. */
        History history(int writer, int depth);

        /** What was last saved. */
        byte[] record();

        /** The record is out of date: until the next {@link #save}, nobody inherits the slot. */
        void invalidate();

        /** Takes the array over. It reaches the file a moment later. */
        void save(byte[] record);

        /** Remembers the session's device for an engine in this process; see {@link Device#continues}. */
        void keep(Device device);

        /** Null if the link itself has started anew, so that another device may be at the peer's address by now. */
        @Nullable
        Device kept();

        /** The session is over. The slot must not be used again. */
        void discard();
    }

    /** A reading of the loop's clock as the time since this host's boot, which a later process can compare. */
    long uptimeNs(long monotonicNs);

    /** The slots that earlier engines left. Each is to be used or discarded. */
    List<Slot> inherit();

    /** A slot with no record, whose numbers are all 0. */
    Slot open(Peer peer);

    /** As {@link #open(Peer)}, for what the engine keeps of itself. {@link Slot#peer} must not be called. */
    Slot open();
}
