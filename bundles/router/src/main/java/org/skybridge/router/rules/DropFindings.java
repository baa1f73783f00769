package org.skybridge.router.rules;

import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.health.Health;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;

/**
 * Raises a finding for each topic and reason that has had drops on the way to a device. It stands for a minute after
 * the last one, even if the device has gone, so that an operator who looks afterwards still sees it.
 */
public final class DropFindings {
    private static final String CODE = "dropped_for_device";
    private static final long STANDS_NS = 60_000_000_000L;
    private static final long REFRESH_NS = 1_000_000_000;
    private static final int MAX_STANDING = 1000;

    private record Key(Health link, String device, String topic, DropReason reason) {
        String subject() {
            return device + " " + topic + " " + reason.counter();
        }
    }

    private static final class Tally {
        long samples;
        long lastNs;
        boolean cleared;
    }

    private final Loop loop;
    private final Task refresh;
    private final Map<Key, Tally> standing = new LinkedHashMap<>();

    public DropFindings(Loop loop) {
        this.loop = loop;
        refresh = loop.task("drop findings", this::refresh);
    }

    /** A report that raises findings, and leaves the counting to its caller. A reload can change the topic's name. */
    DropReport of(Health link, String device, Supplier<String> topic) {
        return new DropReport() {
            private final Map<DropReason, Tally> tallies = new EnumMap<>(DropReason.class);

            @Override
            public void dropped(DropReason reason, long samples) {
                if (samples == 0 || !reason.isFault()) {
                    return;
                }
                Tally tally = tallies.get(reason);
                if (tally == null || tally.cleared) {
                    tallies.put(reason, begin(new Key(link, device, topic.get(), reason), samples));
                } else {
                    add(tally, samples);
                }
            }
        };
    }

    private Tally begin(Key key, long samples) {
        Tally tally = standing.computeIfAbsent(key, unused -> new Tally());
        add(tally, samples);
        raise(key, tally);
        if (standing.size() > MAX_STANDING) {
            clear(standing.keySet().iterator().next());
        }
        refresh.by(loop.nowNs() + REFRESH_NS);
        return tally;
    }

    private void add(Tally tally, long samples) {
        tally.samples += samples;
        tally.lastNs = loop.nowNs();
    }

    private void raise(Key key, Tally tally) {
        String problem = "samples of " + key.topic() + " did not reach " + key.device() + " because "
                + key.reason().cause() + ": " + tally.samples + " so far, the last "
                + (loop.nowNs() - tally.lastNs) / REFRESH_NS + " s ago";
        key.link().raise(CODE, key.subject(), problem, key.reason().remedy());
    }

    private void refresh() {
        new LinkedHashMap<>(standing).forEach((key, tally) -> {
            if (loop.nowNs() - tally.lastNs >= STANDS_NS) {
                clear(key);
            } else {
                raise(key, tally);
                refresh.by(loop.nowNs() + REFRESH_NS);
            }
        });
    }

    private void clear(Key key) {
        Objects.requireNonNull(standing.remove(key)).cleared = true;
        key.link().clear(CODE, key.subject());
    }

    public void close() {
        List.copyOf(standing.keySet()).forEach(this::clear);
        refresh.close();
    }
}
