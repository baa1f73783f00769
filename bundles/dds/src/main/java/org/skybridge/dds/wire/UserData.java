package org.skybridge.dds.wire;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.skybridge.api.route.Mark;

/** ROS 2's {@code key=value;} pairs in the USER_DATA policy. */
public final class UserData {
    /** From Iron on, rmw_cyclonedds warns of each endpoint whose user data is empty, but not of a missing hash. */
    static final String NO_TYPE_HASH = "type=unknown;";

    private static final String SERVER = "serviceid";
    private static final String CLIENT = "clientid";
    private static final String TYPE_HASH = "typehash";
    private static final String MARK = "skybridge";
    private static final Pattern HASH = Pattern.compile("RIHS01_[0-9a-f]{64}");

    private static final Pattern MARK_DIGITS = Pattern.compile("[0-9a-f]{16}");

    private UserData() {}

    /** {@link Mark#NONE} if there is none. */
    static Mark mark(String userData) {
        String digits = value(userData, MARK);
        return MARK_DIGITS.matcher(digits).matches() ? Mark.ofOrigin(HexFormat.fromHexDigitsToLong(digits)) : Mark.NONE;
    }

    static String ofMark(Mark mark) {
        return mark.equals(Mark.NONE) ? "" : MARK + "=" + HexFormat.of().toHexDigits(mark.origin(0)) + ";";
    }

    /** By this, rmw_cyclonedds tells that a writer and a reader belong to one server or client. Empty if absent. */
    static String pair(String userData) {
        String key = value(userData, SERVER).isEmpty() ? CLIENT : SERVER;
        String id = value(userData, key);
        return id.isEmpty() ? "" : key + "=" + id + ";";
    }

    public static String ofPair(boolean server, Guid id) {
        return (server ? SERVER : CLIENT) + "=" + id + ";";
    }

    /** Empty if the key is absent. */
    static String value(String userData, String key) {
        return Arrays.stream(userData.split(";"))
                .filter(pair -> pair.startsWith(key + "="))
                .map(pair -> pair.substring(key.length() + 1))
                .findFirst()
                .orElse("");
    }

    static String typeHash(String userData) {
        return checkedHash(value(userData, TYPE_HASH));
    }

    static String ofTypeHash(String hash) {
        return TYPE_HASH + "=" + hash + ";";
    }

    /** Empty unless it is well formed and not the zeros that stand for an unknown one. */
    static String checkedHash(String hash) {
        return HASH.matcher(hash).matches() && !hash.endsWith("0".repeat(64)) ? hash : "";
    }
}
