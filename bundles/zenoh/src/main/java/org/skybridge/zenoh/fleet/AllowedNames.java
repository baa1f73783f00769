package org.skybridge.zenoh.fleet;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import org.skybridge.api.RefusedException;
import org.skybridge.api.link.Peer;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.internal.text.Words;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.mapping.EndpointToken;
import org.skybridge.zenoh.mapping.LivelinessTokens;
import org.skybridge.zenoh.mapping.TopicKeys;
import org.skybridge.zenoh.session.ZenohContext;
import org.skybridge.zenoh.tables.Face;
import org.skybridge.zenoh.tables.Permissions;

/**
 * A link's {@code allow} key: the names that the holder of a certificate may publish, read, serve and call. An entry is
 * {@code PATTERN} for every certificate, or {@code CERTIFICATE=PATTERN}. In a pattern, {@code {name}} is the
 * certificate's name. A peer with no certificate may use nothing.
 */
public final class AllowedNames {
    private static final String NAME = "{name}";

    /** Any other name could be a wildcard, or reach into another's namespace. */
    private static final Pattern PLAIN_NAME = Pattern.compile("[\\w.-]+");

    private static final Pattern IN_DOMAIN = Pattern.compile("\\d+/.*", Pattern.DOTALL);

    private static final Pattern MAY_BE_IN_DOMAIN = Pattern.compile("[\\d$*]+(/.*)?", Pattern.DOTALL);

    /** Every key that a ROS topic or service can have. */
    private static final List<KeyExpr> ROS_KEYS =
            List.of(KeyExpr.of("*/*/*/**/RIHS01_$*"), KeyExpr.of("*/*/*/**/" + TopicKeys.NO_HASH));

    /** What a gateway or a bridge declares of itself. */
    private static final List<KeyExpr> OF_NO_NAME =
            List.of(KeyExpr.of("@skybridge/*/*"), KeyExpr.of("@skybridge_clock/*"), KeyExpr.of("@/*/@ros2_lv"));

    private record Entry(TopicPattern certificates, String names) {}

    private final List<Entry> entries = new ArrayList<>();

    /** Refused, with the reason, if an entry is wrong. */
    public AllowedNames(String option) {
        if (option.isBlank()) {
            throw new RefusedException("allow lists no names; leave it out to allow all");
        }
        for (String text : option.split(";", -1)) {
            int equals = text.indexOf('=');
            String certificates = equals < 0 ? "*" : text.substring(0, equals).strip();
            Entry entry = new Entry(
                    TopicPattern.parse(certificates), text.substring(equals + 1).strip());
            String example = entry.names().replace(NAME, "name");
            if (example.matches("(?s).*[{}=,\\s].*")) {
                throw new RefusedException(
                        "'" + Words.printable(text) + "' is not of the form /{name}/** or console=**");
            }
            TopicPattern.parse(example);
            keysOf(example);
            entries.add(entry);
        }
    }

    /** A ROS name has its domain before it in a key, and its type and hash after it. */
    private static KeyExpr keysOf(String names) {
        String key = names.replaceAll("(?<=[^/*])\\*|\\*(?=[^/*])", "\\$*");
        return KeyExpr.of(names.startsWith("/") ? "*" + key + (names.endsWith("/**") ? "" : "/*/*") : key);
    }

    /** Returns what a session that has just opened may use. */
    public Permissions permissionsOf(Face face) {
        Keys keys = new Keys(
                face,
                new ArrayList<>(),
                new ArrayList<>(),
                new FindingSet(face.context.link().health()));
        String certificate = face.session.peer.identity();
        for (Entry entry : entries) {
            boolean fits = !entry.names().contains(NAME)
                    || PLAIN_NAME.matcher(certificate).matches();
            if (fits && !certificate.isEmpty() && entry.certificates().matches(certificate)) {
                List<KeyExpr> given = entry.names().startsWith("/") ? keys.ros() : keys.plain();
                given.add(keysOf(entry.names().replace(NAME, certificate)));
            }
        }
        face.held.add(keys.findings());
        return keys.plain().contains(KeyExpr.of("**")) ? Permissions.ALL : keys;
    }

    /** One session's. A token counts as the name that it tells of. */
    private record Keys(Face face, List<KeyExpr> ros, List<KeyExpr> plain, FindingSet findings) implements Permissions {
        /** A token that names nothing must be the session's own. */
        @Override
        public boolean mayUse(KeyExpr key) {
            if (!key.text().startsWith("@")) {
                return anyIs(KeyExpr::includes, key.withoutCache());
            }
            String vehicle = VehicleTokens.nameOf(key);
            EndpointToken endpoint = LivelinessTokens.endpointOf(key, 0);
            if (key.isWild()) {
                return false;
            } else if (vehicle != null) {
                return anyIs(KeyExpr::intersects, vehicle + "/**");
            } else if (endpoint != null) {
                return anyIs(KeyExpr::includes, endpoint.keys());
            }
            return face.context.isForGateway(key)
                    || key.equals(ZenohContext.clockKey(face.remote.zid()))
                    || LivelinessTokens.isOfSession(key, face.remote.zid());
        }

        /** No plain entry opens a ROS name, or {@code {name}/**} would give the certificate {@code 0} a whole domain. */
        private boolean anyIs(BiPredicate<KeyExpr, KeyExpr> covering, String text) {
            KeyExpr key = KeyExpr.parse(text);
            if (key == null) {
                return false;
            }
            boolean inDomain = IN_DOMAIN.matcher(text).matches();
            boolean mayBeRos = inDomain && ROS_KEYS.stream().anyMatch(key::intersects);
            return (inDomain && ros.stream().anyMatch(each -> covering.test(each, key)))
                    || (!mayBeRos && plain.stream().anyMatch(each -> covering.test(each, key)));
        }

        /** The session sees what may concern its own names, and the gateways and bridges, whose tokens name nothing. */
        @Override
        public boolean maySee(KeyExpr key) {
            String node = LivelinessTokens.nodeName(key);
            if (!node.isEmpty()) {
                return anyIs(KeyExpr::includes, "0" + node + "/*/*");
            } else if (key.text().startsWith("@")) {
                return mayUse(key) || OF_NO_NAME.stream().anyMatch(each -> each.includes(key));
            }
            // A subscriber or a queryable may have wildcards, and then concerns all that it matches.
            KeyExpr named = KeyExpr.of(key.withoutCache());
            // Before a wildcard in place of the hash, only the type tells a ROS key from a plain one such as 7/a/b/*.
            String text = named.text();
            boolean isRos = !TopicKeys.nameOf(named).equals(text) && (!text.endsWith("/*") || text.contains("::"));
            return (MAY_BE_IN_DOMAIN.matcher(text).matches() && ros.stream().anyMatch(named::intersects))
                    || (!isRos && plain.stream().anyMatch(named::intersects));
        }

        @Override
        public void onDenied(KeyExpr key) {
            Peer peer = face.session.peer;
            String who = peer.identity().isEmpty()
                    ? "a peer with no certificate"
                    : "'" + Words.printable(peer.identity()) + "'";
            String problem = who + " at " + peer.address() + " may not use " + Words.printable(key.text());
            findings.raise(
                    "not_allowed", face.id, problem, "Correct that peer's names, or add them to the link's 'allow'.");
        }
    }
}
