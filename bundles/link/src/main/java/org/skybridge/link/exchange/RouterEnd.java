package org.skybridge.link.exchange;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Caller;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Requests;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.topic.Sample;

/**
 * Stands in for one of the router's objects, so that an engine keeps the same one while routers come and go. What an
 * engine sends while there is no router is counted as dropped.
 */
class RouterEnd<T> implements Handle {
    /** Null while there is no router, or once it is closed. */
    @Nullable
    T atRouter;

    Runnable onClose = () -> {};

    @Override
    public final void close() {
        onClose.run();
    }

    static final class OfInlet extends RouterEnd<Inlet> implements Inlet {
        private final DropReport counting;

        OfInlet(DropReport counting) {
            this.counting = counting;
        }

        @Override
        public void publish(Sample sample) {
            if (atRouter != null) {
                atRouter.publish(sample);
            } else {
                counting.dropped(DropReason.NO_ROUTER, 1);
            }
        }

        @Override
        public void dropped(DropReason reason, long samples) {
            if (atRouter != null) {
                atRouter.dropped(reason, samples);
            } else {
                counting.dropped(reason, samples);
            }
        }

        @Override
        public int sampleBytes(String hash) {
            return atRouter == null ? 0 : atRouter.sampleBytes(hash);
        }

        @Override
        public boolean feedsDevice() {
            return atRouter != null && atRouter.feedsDevice();
        }
    }

    static class OfRequests extends RouterEnd<Requests> implements Requests {
        private final DropReport counting;

        OfRequests(DropReport counting) {
            this.counting = counting;
        }

        @Override
        public void call(Sample request, Caller caller) {
            if (atRouter != null) {
                atRouter.call(request, caller);
            } else {
                counting.dropped(DropReason.NO_ROUTER, 1);
                caller.onFailure();
            }
        }
    }

    static final class OfReplies extends RouterEnd<Replies> implements Replies {
        private final DropReport counting;

        OfReplies(DropReport counting) {
            this.counting = counting;
        }

        @Override
        public void reply(long call, Sample reply) {
            if (atRouter != null) {
                atRouter.reply(call, reply);
            } else {
                counting.dropped(DropReason.NO_ROUTER, 1);
            }
        }
    }
}
