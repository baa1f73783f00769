package org.skybridge.router.relay;

import java.util.List;
import java.util.function.Supplier;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Sample;
import org.skybridge.router.rules.RoutedLink;

/** Recognises the samples that one route is to drop, because another gateway wrote them and brings them another way. */
public final class RepeatFilter {
    private final OtherGateways gateways;
    private final Supplier<List<Mark>> lookUp;
    private List<Mark> repeaters = List.of();
    private long version;

    /** The route leads from a network to a link, where a reload can change the topic's name. */
    public RepeatFilter(OtherGateways gateways, OtherGateways.Place from, RoutedLink to, Supplier<String> as) {
        this.gateways = gateways;
        lookUp = () -> gateways.repeaters(from, to, as.get());
    }

    public boolean isRepeat(Sample sample) {
        if (version != gateways.version()) {
            version = gateways.version();
            repeaters = lookUp.get();
        }
        for (int i = 0; i < repeaters.size(); i++) {
            if (repeaters.get(i).wrote(sample)) {
                return true;
            }
        }
        return false;
    }
}
