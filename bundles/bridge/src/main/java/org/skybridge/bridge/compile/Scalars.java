package org.skybridge.bridge.compile;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.topic.RosNames;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.support.Quantities;
import org.skybridge.internal.text.Words;

/** Reads the single values of a gateway file. Each method refuses what it cannot read, and says what it takes. */
public final class Scalars {
    private static final String DECIMAL = "(?:[0-9]{1,12}(?:\\.[0-9]{0,12})?|\\.[0-9]{1,12})(?:e[+-]?[0-9]{1,2})?";
    private static final Pattern RATE = Pattern.compile("([+-]?" + DECIMAL + ") ?(?:hz)?");
    private static final Pattern NAMESPACE_SEGMENT = Pattern.compile("[A-Za-z_]\\w*");
    private static final Pattern CPP_TYPE = Pattern.compile("(\\w+)::(msg|srv)::(\\w+)");
    private static final Pattern SHORT_TYPE = Pattern.compile("([a-z]\\w*)/([A-Z]\\w*)");
    private static final Pattern SPACE = Pattern.compile("[\\s\\p{Z}\\p{C}]");
    private static final Set<String> NO_LIMIT = Set.of("unlimited", "off", "none");
    private static final int LONGEST_NAMESPACE = 100;

    private Scalars() {}

    static int integer(String text, String what, int min, int max) {
        return (int) Quantities.wholeNumber(what, text, min, max);
    }

    /** Whether the text is the first of two words. */
    static boolean either(String text, String what, String first, String second) {
        String word = text.toLowerCase(Locale.ROOT).replace('-', '_');
        if (!word.equals(first) && !word.equals(second)) {
            throw new RefusedException(Words.unknown(what, text, List.of(first, second)));
        }
        return word.equals(first);
    }

    /** A route's rate as a period, or 0 for no limit. A rate of 0 is refused, since it could mean all or nothing. */
    static long intervalNs(String text) {
        return NO_LIMIT.contains(text.toLowerCase(Locale.ROOT)) ? 0 : periodNs(hertz(text), text);
    }

    /** As {@link #intervalNs}, but to PX4 a rate of 0 or less means no limit. */
    public static long px4IntervalNs(String text) {
        return NO_LIMIT.contains(text.toLowerCase(Locale.ROOT)) || hertz(text) <= 0 ? 0 : intervalNs(text);
    }

    private static double hertz(String text) {
        Matcher rate = RATE.matcher(text.toLowerCase(Locale.ROOT));
        return rate.matches() ? Double.parseDouble(rate.group(1)) : Double.NaN;
    }

    private static long periodNs(double hertz, String text) {
        if (hertz >= 0.001 && hertz <= 1e6) {
            return Math.round(1e9 / hertz);
        }
        throw new RefusedException(
                "rate_limit is samples per second, from 0.001 to 1000000, or 'unlimited'; not '" + text + "'");
    }

    static TopicPattern pattern(String text) {
        return TopicPattern.parse(oneWord(text, "a topic"));
    }

    static TopicPattern command(String text) {
        return Commands.parse(oneWord(text, "a command's name"));
    }

    /** Brings C++'s, DDS's and the short spelling of a ROS type to {@code pkg/msg/T}. Other names stay. */
    static String type(String text) {
        String type = RosNames.typeFromDds(oneWord(text, "a type"));
        if (CPP_TYPE.matcher(type).matches()) {
            return type.replace("::", "/");
        }
        return SHORT_TYPE.matcher(type).matches() ? type.replace("/", "/msg/") : type;
    }

    /** With a leading slash and no trailing one, or empty. */
    static String namespace(String text) {
        String bare = text.replaceAll("^/|/$", "");
        if (text.length() > LONGEST_NAMESPACE) {
            throw new RefusedException("a namespace has at most " + LONGEST_NAMESPACE + " characters");
        }
        if (bare.isEmpty()) {
            return "";
        }
        if (!Arrays.stream(bare.replace("{key}", "0").replace("{address}", "0").split("/", -1))
                .allMatch(NAMESPACE_SEGMENT.asMatchPredicate())) {
            throw new RefusedException("'" + text + "' is no ROS namespace: each part has letters, digits and _,"
                    + " and starts with none of a digit, {key} and {address}");
        }
        return "/" + bare;
    }

    private static String oneWord(String text, String what) {
        if (text.isEmpty() || text.length() > Topic.MAX_NAME) {
            throw new RefusedException(what + " has 1 to " + Topic.MAX_NAME + " characters");
        }
        if (SPACE.matcher(text).find()) {
            throw new RefusedException(what + " has no spaces or invisible characters: '" + text + "'");
        }
        return text;
    }

    /** The rate that a period stands for, as a user would write it. */
    public static String rateText(long intervalNs) {
        return intervalNs == 0 ? "-" : decimal(1e9 / intervalNs) + " Hz";
    }

    public static String ageText(long ageNs) {
        return decimal(ageNs / 1e6) + " ms";
    }

    private static String decimal(double value) {
        return BigDecimal.valueOf(Math.round(value * 1000), 3)
                .stripTrailingZeros()
                .toPlainString();
    }
}
