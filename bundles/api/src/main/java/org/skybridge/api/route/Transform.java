package org.skybridge.api.route;

import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;
import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.Handle;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;

/**
 * Converts samples and calls on their routes, and may give a topic other names, types and hashes on a network. Register
 * one as a service; the first that answers for a crossing is used. On the loop, so it must not block.
 *
 * <p>The router asks when it resolves routes, never for a sample. Change a property of the service to have it ask
 * again. While a transform is away, the samples that it
 * converted wait in their routes, since their readers could misread them.
 */
@ConsumerType
public interface Transform {
    /**
     * One end of a crossing.
     *
     * @param device null on a network. There the transform may choose other forms of the topic, but for a publisher's
     *     or a server's, whose hash is the one that it announces.
     * @param topic a service is given as a topic of its name and type
     */
    record End(String link, @Nullable String device, Topic topic) {}

    /**
     * What a rule joins: a writer to a reader, or a client to a server.
     *
     * @param command whether it leads to a device, or has the name of a command
     */
    record Crossing(End from, End to, boolean calls, boolean command) {}

    /**
     * One route of a crossing. It stays open, and keeps its queue, while its two topics stay equal. A rule that denies
     * either name wins.
     */
    record Conversion(Topic from, Topic to, Converter converter, Converter replies) {
        public Conversion(Topic from, Topic to, Converter converter) {
            this(from, to, converter, Converter.UNCHANGED);
        }
    }

    /** It should allocate nothing. */
    @ConsumerType
    interface Converter {
        /** Stands for no result: the sample stays queued, within its age, until the route has another converter. */
        Sample LATER = new Sample();

        Converter UNCHANGED = sample -> sample;
        Converter WAITING = sample -> LATER;

        /**
         * Returns the converted sample, which the router borrows until the next call, with the stamp of the given one.
         * Null drops the sample, and the router counts that. A sample whose sink had no room is converted again.
         */
        @Nullable
        Sample convert(Sample sample);

        /** Why the last sample was dropped, for a finding. It completes "It was not converted, since". */
        default String refusal() {
            return "a transform refused it";
        }
    }

    /** Takes the findings about a crossing. They stand until the crossing is resolved again. */
    @ProviderType
    interface Findings {
        void raise(String code, String problem, String advice);
    }

    /** A device's writer or reader, whether or not a route carries its topic. */
    @ProviderType
    interface Endpoint {
        End end();

        boolean isWriter();

        /** Has the router ask again for its crossings and for all services, before the next sample. */
        void revise();

        /** For a writer: shows each sample to the filter, and publishes those that pass. Null ends that. */
        void filter(@Nullable Predicate<Sample> filter);

        /** For a writer: gives the hash of its samples' layout, for those who decode them; empty if none is known. */
        void identify(String hash);

        /** For a reader: sends it a sample of the transform's own. False if it has no room. */
        boolean send(Sample sample, long expiresNs);
    }

    /** An empty list carries nothing, and null leaves the crossing as it is. */
    @Nullable
    List<Conversion> conversions(Crossing crossing, Findings findings);

    /** Tells of an endpoint before its crossings. The handle is closed when either it or the transform goes. */
    default Handle attach(Endpoint endpoint) {
        return () -> {};
    }
}
