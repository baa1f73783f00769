package org.skybridge.internal.support;

import java.util.Locale;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.text.Words;

/**
 * The names that a pattern which matches nothing was probably meant for. They differ from it only in the slash, the
 * version, letter case, segments before or after, or one slip of the keys.
 */
public final class NearNames {
    private final TopicPattern meant;

    public NearNames(TopicPattern pattern) {
        String text = plain(pattern.toString().replace(TopicPattern.VERSION, ""));
        meant = TopicPattern.parse(text.equals("/") ? "/_v*" : text);
    }

    public boolean includes(String name) {
        String plain = plain(name);
        for (int slash = 0; slash >= 0; slash = plain.indexOf('/', slash + 1)) {
            if (meant.matches(plain.substring(slash)) || meant.matches(plain.substring(0, slash))) {
                return true;
            }
        }
        String head = meant.head();
        for (int end = head.length() - 1; end <= Math.min(head.length() + 1, plain.length()); end++) {
            String start = plain.substring(0, end);
            // Another number is another vehicle or motor, and no slip.
            if (meant.matches(head + plain.substring(end))
                    && Words.isOneSlipApart(head, start)
                    && !head.replaceAll("\\d", "").equals(start.replaceAll("\\d", ""))) {
                return true;
            }
        }
        return false;
    }

    private static String plain(String name) {
        String rooted = name.startsWith("/") ? name : "/" + name;
        // The suffix stays where it is the whole last segment.
        String plain = rooted.contains("/_v") ? rooted : TopicPattern.withoutVersion(rooted);
        return plain.substring(0, Math.min(plain.length(), Topic.MAX_NAME))
                .replaceFirst("(?<=.)/$", "")
                .toLowerCase(Locale.ROOT);
    }
}
