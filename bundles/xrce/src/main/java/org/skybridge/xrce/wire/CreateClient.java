package org.skybridge.xrce.wire;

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
 * @param wantsOwnSamples false if the device has said, by {@code uxr_sm}, that it delivers its own samples itself
 */
public record CreateClient(int status, int key, int session, int mtu, long livelinessNs, boolean wantsOwnSamples) {
    public static final int COOKIE = 0x58524345;
    private static final int VERSION = 0x0100;
    private static final int EPROSIMA = 0x010F;
    /** The standard has no MTU field; this is what eProsima's client announces by default. */
    private static final int DEFAULT_MTU = 508;

    private static final Pattern MILLISECONDS = Pattern.compile("[0-9]{1,9}");

    public static @Nullable CreateClient read(CdrReader in) {
        int cookie = in.octets4();
        int version = in.octets2();
        in.octets2();
        int key = in.octets4();
        int session = in.u8();
        long livelinessNs = 0;
        boolean wantsOwnSamples = true;
        for (int left = in.present() ? in.i32() : 0; left != 0 && in.ok(); left--) {
            String name = in.string();
            String value = in.string().trim();
            wantsOwnSamples &= !(name.equals("uxr_sm") && value.equals("1"));
            if (name.equals("uxr_hl") && MILLISECONDS.matcher(value).matches()) {
                livelinessNs = Long.parseLong(value) * Xrce.MILLISECOND_NS;
            }
        }
        int mtu = in.remaining() >= 2 ? in.u16() : DEFAULT_MTU;
        if (!in.ok()) {
            return null;
        }
        int status = Xrce.OK;
        if (cookie != COOKIE || key == 0 || (session & ~Xrce.NO_SESSION) == 0 || mtu < SessionParameters.MIN_MTU) {
            status = Xrce.INVALID_DATA;
        } else if (version >> 8 != VERSION >> 8) {
            status = Xrce.INCOMPATIBLE;
        }
        return new CreateClient(
                status, key, session, Math.min(mtu, SessionParameters.MAX_MTU), livelinessNs, wantsOwnSamples);
    }

    /** Asks, by {@code uxr_sm}, that the agent keep the client's own samples from its readers. */
    static void write(CdrWriter out, SessionParameters parameters) {
        writeProduct(out).octets4(parameters.key()).u8(parameters.session());
        out.present(true).i32(1).string("uxr_sm").string("1").u16(parameters.mtu());
    }

    /** Both sides open with this. The vendor is eProsima's, since the dialect is. */
    static CdrWriter writeProduct(CdrWriter out) {
        return out.octets4(COOKIE).octets2(VERSION).octets2(EPROSIMA);
    }
}
