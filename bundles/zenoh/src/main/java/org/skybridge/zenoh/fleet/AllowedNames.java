package org.skybridge.zenoh.fleet;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.internal.text.Words;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Zid;
import org.skybridge.zenoh.mapping.LivelinessTokens;
import org.skybridge.zenoh.mapping.TopicKeys;
import org.skybridge.zenoh.routing.Face;
import org.skybridge.zenoh.session.ZenohContext;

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

    /** Every key that a ROS topic or service can have. */
    private static final List<KeyExpr> ROS_KEYS =
            List.of(KeyExpr.of("*/*/*/**/RIHS01_$*"), KeyExpr.of("*/*/*/**/" + TopicKeys.NO_HASH));

    private record Entry(TopicPattern certificates, String names) {}

    private final List<Entry> entries = new ArrayList<>();

    /** Refused, with the reason, if an entry is wrong. */
    public AllowedNames(String option) {
        if (option.isBlank()) {
            throw new RefusedException("allow lists no names; leave it out to allow all");
        }
        for (String text : option.split(";", -1)) {
            int equals = text.indexOf('=');
            Entry entry = new Entry(
                    TopicPattern.parse(
                            equals < 0 ? "*" : text.substring(0, equals).strip()),
                    text.substring(equals + 1).strip());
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

    /** Limits a session that has just opened. Returns what clears its finding. */
    public Handle limit(Face face, ZenohContext context) {
        String certificate = face.peer().identity();
        List<KeyExpr> ros = new ArrayList<>();
        List<KeyExpr> plain = new ArrayList<>();
        for (Entry entry : entries) {
            boolean fits = !entry.names().contains(NAME)
                    || PLAIN_NAME.matcher(certificate).matches();
            if (fits && !certificate.isEmpty() && entry.certificates().matches(certificate)) {
                (entry.names().startsWith("/") ? ros : plain)
                        .add(keysOf(entry.names().replace(NAME, certificate)));
            }
        }
        if (plain.contains(KeyExpr.of("**"))) {
            return () -> {};
        }
        FindingSet findings = new FindingSet(context.link().health());
        Keys keys = new Keys(ros, plain, face.remote.zid());
        face.limitTo(
                key -> context.isForGateway(key) || keys.allow(key),
                key -> findings.raise(
                        "not_allowed",
                        face.id,
                        (certificate.isEmpty()
                                        ? "a peer with no certificate"
                                        : "'" + Words.printable(certificate) + "'")
                                + " at " + face.peer().address() + " may not use " + Words.printable(key.text()),
                        "Correct that peer's names, or add them to the link's 'allow'."));
        return findings;
    }

    /** One session's. */
    private record Keys(List<KeyExpr> ros, List<KeyExpr> plain, Zid own) {
        /** A token counts as the name that it tells of. Those that name nothing must be the session's own. */
        boolean allow(KeyExpr key) {
            if (!key.text().startsWith("@")) {
                return anyIs(KeyExpr::includes, key.withoutCache());
            }
            String vehicle = VehicleTokens.nameOf(key);
            String named = LivelinessTokens.keyOf(key);
            if (key.isWild()) {
                return false;
            } else if (vehicle != null) {
                return anyIs(KeyExpr::intersects, vehicle + "/**");
            }
            return named != null
                    ? anyIs(KeyExpr::includes, named)
                    : key.equals(ZenohContext.clockKey(own)) || LivelinessTokens.isOfSession(key, own);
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
    }
}
