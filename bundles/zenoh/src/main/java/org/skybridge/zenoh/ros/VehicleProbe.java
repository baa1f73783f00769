package org.skybridge.zenoh.ros;

import java.util.concurrent.TimeUnit;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.route.Device;
import org.skybridge.zenoh.routing.QueryTable;
import org.skybridge.zenoh.session.SessionSender;
import org.skybridge.zenoh.tables.Declaration;
import org.skybridge.zenoh.tables.Face;

/**
 * Lets the router tell a dead vehicle from a quiet one, whose KeepAlives come up to 7 s apart. The probe is a query on
 * a key that nobody serves, since zenoh-pico ends even such a query with a ResponseFinal.
 *
 * <p>zenoh-pico 1.4 and builds without queryables never do. Until a vehicle has ended one probe, it therefore counts as
 * heard for as long as its session lasts. A few trial probes find out which kind it is, while it is known to be there.
 */
final class VehicleProbe implements Declaration.Handler {

    /** More than one, since a serial line or UDP may lose a trial. */
    private static final int TRIALS = 6;

    private static final long TRIAL_PAUSE_NS = TimeUnit.MILLISECONDS.toNanos(500);

    /** The vehicle at the router. */
    final Device device;

    private final LinkContext link;
    private final QueryTable queries;
    private final Face face;
    private int trialsLeft = TRIALS;
    private long nextTrialNs;
    private boolean answers;

    VehicleProbe(LinkContext link, QueryTable queries, Face face, Device device) {
        this.link = link;
        this.queries = queries;
        this.face = face;
        this.device = device;
        device.probeWith(this::probe);
        onHeard(link.nowNs());
    }

    void onHeard(long nowNs) {
        device.heard(nowNs);
        if (!answers && trialsLeft > 0 && nowNs >= nextTrialNs) {
            trialsLeft--;
            nextTrialNs = nowNs + TRIAL_PAUSE_NS;
            queries.ask(face, SessionSender.PROBE, "", this);
        }
    }

    private void probe() {
        if (answers) {
            queries.ask(face, SessionSender.PROBE, "", this);
        } else {
            onHeard(link.nowNs());
        }
    }

    @Override
    public void onFinal() {
        answers = true;
    }
}
