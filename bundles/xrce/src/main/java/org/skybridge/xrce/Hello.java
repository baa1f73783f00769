package org.skybridge.xrce;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * CREATE_CLIENT.
 *
 * <pre>
 * "XRCE" | version[2] | vendor[2] | key[4] | session u8 | properties? | MTU u16
 * </pre>
 *
 * @param status what the agent answers, going by the request alone
 * @param livelinessNs the silence after which the device wants to be probed and then forgotten; 0 for no wish
 */
record Hello(int status, int key, int session, int mtu, long livelinessNs) {
    static final int COOKIE = 0x58524345;
    private static final int VERSION = 0x0100;
    private static final int EPROSIMA = 0x010F;
    /** The standard has no MTU field; this is what eProsima's client announces by default. */
    private static final int DEFAULT_MTU = 508;

    private static final Pattern MILLISECONDS = Pattern.compile("[0-9]{1,9}");

    static @Nullable Hello read(CdrReader in) {
        int cookie = in.octets4();
        int version = in.octets2();
        in.octets2();
        int key = in.octets4();
        int session = in.u8();
        long livelinessNs = 0;
        for (int left = in.present() ? in.i32() : 0; left != 0 && in.ok(); left--) {
            String name = in.string();
            String value = in.string().trim();
            if (name.equals("uxr_hl") && MILLISECONDS.matcher(value).matches()) {
                livelinessNs = Long.parseLong(value) * Xrce.MILLISECOND_NS;
            }
        }
        int mtu = in.remaining() >= 2 ? in.u16() : DEFAULT_MTU;
        if (!in.ok()) {
            return null;
        }
        int status = Xrce.OK;
        if (cookie != COOKIE || key == 0 || (session & ~Xrce.NO_SESSION) == 0 || mtu < Terms.MIN_MTU) {
            status = Xrce.INVALID_DATA;
        } else if (version >> 8 != VERSION >> 8) {
            status = Xrce.INCOMPATIBLE;
        }
        return new Hello(status, key, session, Math.min(mtu, Terms.MAX_MTU), livelinessNs);
    }

    /** Asks, by {@code uxr_sm}, that the agent keep the client's own samples from its readers. */
    static void write(CdrWriter out, Terms terms) {
        writeProduct(out).octets4(terms.key()).u8(terms.session());
        out.present(true).i32(1).string("uxr_sm").string("1").u16(terms.mtu());
    }

    /** Both sides open with this. The vendor is eProsima's, since the dialect is. */
    static CdrWriter writeProduct(CdrWriter out) {
        return out.octets4(COOKIE).octets2(VERSION).octets2(EPROSIMA);
    }
}
