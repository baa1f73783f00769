package org.skybridge.zenoh.fleet;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.loop.Task;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.internal.text.Words;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.mapping.TopicKeys;
import org.skybridge.zenoh.routing.Broker;
import org.skybridge.zenoh.session.ZenohContext;
import org.skybridge.zenoh.support.Handles;
import org.skybridge.zenoh.tables.Declaration;
import org.skybridge.zenoh.tables.DeclarationKind;

/**
 * Keeps a command to one vehicle among all gateways on a Zenoh network. A gateway has a token for each name under which
 * one of its vehicles takes commands, and obeys only while no other token for that name ranks above its own.
 *
 * <pre>{@code
 * @skybridge_vehicle/NAME/RANK/ZID
 * }</pre>
 *
 * <p>All rank tokens alike, and each asks for the others' before it subscribes. So a router tells both of each other
 * before it gives both a command, and no clocks are compared.
 */
public final class VehicleTokens implements Handle {
    static final String PREFIX = "@skybridge_vehicle/";

    private static final String REFUSED = "vehicle_refused";
    private static final Pattern TOKEN = Pattern.compile(PREFIX + "([^/]+)/(\\d{1,3})/([0-9a-f]+)");

    /** A refused vehicle waits this long after its rival has gone, which may only be restarting. */
    private static final long TAKEOVER_NS = TimeUnit.SECONDS.toNanos(3);

    /** A name is watched for this long after its vehicle has left, since the subscriptions to its commands linger. */
    private static final long LINGER_NS = TimeUnit.SECONDS.toNanos(30);

    // The ranks. Of two tokens with one rank, the lower zid wins.
    private static final int WAITING = 0;

    /** It does not know yet whether there is another. */
    private static final int NEW = 1;

    /**
     * It has the name. The rank grows by one whenever the time for which it has had the name doubles, so that after a
     * fade it gets the name back from one that took over.
     */
    private static final int HOLDING = 2;

    private record Rival(String name, int rank, String zid) {
        static @Nullable Rival of(KeyExpr token) {
            Matcher parts = TOKEN.matcher(token.text());
            return parts.matches()
                    ? new Rival(parts.group(1).replace('%', '/'), Integer.parseInt(parts.group(2)), parts.group(3))
                    : null;
        }
    }

    /** This gateway's claim to one name, such as {@code 0/uav1/fmu}. */
    private final class Claim {
        final String name;
        final KeyExpr rivals;
        final Handle watch;
        final Task task = link.task("zenoh vehicle", this::review);

        int holders;

        int rank = NEW;
        long heldSinceNs;

        @Nullable
        KeyExpr shown;

        Handle token = Handles.NONE;
        long aloneSinceNs;
        long idleSinceNs;

        Claim(String name, KeyExpr rivals) {
            this.name = name;
            this.rivals = rivals;
            watch = broker.watch(DeclarationKind.TOKEN, rivals, (token, made) -> review());
        }

        void review() {
            long nowNs = link.nowNs();
            if (holders == 0 && nowNs >= idleSinceNs + LINGER_NS) {
                claims.remove(name);
                close();
                return;
            } else if (holders == 0) {
                task.by(idleSinceNs + LINGER_NS);
            } else {
                rank = nextRank(nowNs);
            }
            show(holders == 0 ? null : KeyExpr.of(tokenPrefix(name) + rank + "/" + zid));
            boolean isRefused = rank == WAITING && holders > 0;
            if (isRefused ? refused.add(this) : refused.remove(this)) {
                broker.onAccessChanged();
            }
            if (!isRefused) {
                findings.clear(REFUSED, name);
            }
        }

        private int nextRank(long nowNs) {
            Rival better = broker.declarations.remote(DeclarationKind.TOKEN, rivals).stream()
                    .map(each -> Rival.of(each.key))
                    .filter(rival -> rival != null && outranks(rival))
                    .findFirst()
                    .orElse(null);
            if (better != null) {
                aloneSinceNs = 0;
                report(name, name, "this gateway's vehicle", "gateway " + better.zid());
                return WAITING;
            }
            if (rank >= HOLDING) {
                int doublings =
                        Long.SIZE - Long.numberOfLeadingZeros(TimeUnit.NANOSECONDS.toSeconds(nowNs - heldSinceNs));
                task.by(heldSinceNs + TimeUnit.SECONDS.toNanos(1L << doublings));
                return HOLDING + doublings;
            }
            if (!broker.upstream.knowsAll(DeclarationKind.TOKEN, rivals)) {
                aloneSinceNs = 0;
                return rank;
            }
            aloneSinceNs = aloneSinceNs == 0 ? nowNs : aloneSinceNs;
            if (rank == WAITING && nowNs < aloneSinceNs + TAKEOVER_NS) {
                task.by(aloneSinceNs + TAKEOVER_NS);
                return rank;
            }
            heldSinceNs = nowNs;
            task.by(nowNs + TimeUnit.SECONDS.toNanos(1));
            return HOLDING;
        }

        private boolean outranks(Rival rival) {
            int order = rival.zid().compareTo(zid);
            return order != 0 && (rival.rank() > rank || (rival.rank() == rank && order < 0));
        }

        /** The new token comes before the old one goes, so that the name is never free in between. */
        private void show(@Nullable KeyExpr next) {
            if (!Objects.equals(next, shown)) {
                Handle before = token;
                token = next == null ? Handles.NONE : broker.declareToken(next);
                shown = next;
                before.close();
            }
        }

        void close() {
            Handles.of(token, watch, task).close();
        }
    }

    private final ZenohContext context;
    private final LinkContext link;
    private final Broker broker;
    private final String zid;
    private final FindingSet findings;
    private final Map<String, Claim> claims = new HashMap<>();
    private final Set<Claim> refused = new HashSet<>();
    private boolean closed;

    public VehicleTokens(ZenohContext context, Broker broker) {
        this.context = context;
        this.link = context.link();
        this.broker = broker;
        this.zid = context.zid().text();
        this.findings = new FindingSet(link.health());
    }

    private static String tokenPrefix(String name) {
        return PREFIX + name.replace('/', '%') + "/";
    }

    /** The name that a token claims, or null if it is no vehicle's. */
    static @Nullable String nameOf(KeyExpr token) {
        Rival rival = Rival.of(token);
        return rival == null ? null : rival.name();
    }

    /** See {@link org.skybridge.api.route.Network#claim}. */
    public Handle claim(int domain, String command) {
        String vehicle = link.exchange().commands().vehicleOf(command);
        String name = (command.startsWith("/") ? String.valueOf(domain) : "") + (vehicle != null ? vehicle : command);
        KeyExpr rivals = name.contains("*") ? null : KeyExpr.parse(tokenPrefix(name) + "*/*");
        if (rivals == null || closed) {
            return Handles.NONE;
        }
        Claim claim = claims.computeIfAbsent(name, unused -> new Claim(name, rivals));
        if (claim.holders++ == 0) {
            // The name's subscribers may have taken it for a report.
            broker.declarations.invalidateRoutes();
        }
        claim.review();
        return Handle.once(() -> {
            claim.holders--;
            claim.idleSinceNs = link.nowNs();
            // A reload releases every claim and makes it again, which the others need not see.
            if (!closed) {
                claim.task.soon();
            }
        });
    }

    /** Raises a finding for as long as a token says that another gateway's vehicle is refused. */
    public void onToken(Declaration token) {
        Rival rival = Rival.of(token.key);
        if (rival != null && rival.rank() == WAITING && !rival.zid().equals(zid)) {
            String subject = Words.printable(rival.name()) + " at " + rival.zid();
            report(subject, rival.name(), "the vehicle of gateway " + rival.zid(), "another gateway");
            token.held.add(() -> findings.clear(REFUSED, subject));
        }
    }

    /** A router has come or gone, or has told what it knows. */
    public void onKnowledgeChanged() {
        for (Claim claim : List.copyOf(claims.values())) {
            if (claim.rank == NEW || claim.rank == WAITING) {
                claim.review();
            }
        }
    }

    private void report(String subject, String name, String second, String first) {
        String problem = second + " is refused on this link: the name "
                + Words.printable(name.replaceFirst("^\\d+/", "/")) + " belongs to the vehicle of " + first
                + ". It gets no commands under that name, and sends nothing";
        findings.raise(REFUSED, subject, problem, "Give each vehicle a name of its own, with 'as:' in its routes.");
    }

    /** Whether a key is that of a command, by its own name or by the one that a route gives it. */
    public boolean isCommand(KeyExpr key) {
        return context.vehicleOf(key) != null || claims.containsKey(TopicKeys.nameOf(key));
    }

    /** Whether a key is that of a command which a refused vehicle has claimed. */
    public boolean withholds(KeyExpr key) {
        return !refused.isEmpty() && refused.stream().anyMatch(claim -> isCommandOf(claim, key));
    }

    /** Whether a key is any other of a refused vehicle's, whose samples would mix with those of the first. */
    public boolean mutes(KeyExpr key) {
        return !refused.isEmpty()
                && refused.stream().anyMatch(claim -> key.isUnder(claim.name) && !isCommandOf(claim, key));
    }

    /** A name that is no command's on this link is one after a route has renamed it, and is then claimed whole. */
    private boolean isCommandOf(Claim claim, KeyExpr key) {
        return key.isUnder(claim.name)
                && (context.vehicleOf(key) != null || TopicKeys.nameOf(key).equals(claim.name));
    }

    @Override
    public void close() {
        closed = true;
        claims.values().forEach(Claim::close);
        claims.clear();
        findings.close();
    }
}
