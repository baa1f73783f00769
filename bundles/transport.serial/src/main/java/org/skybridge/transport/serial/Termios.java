package org.skybridge.transport.serial;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * Linux's {@code struct termios2}, which is the same on x86-64, ARM64 and 32-bit ARM.
 *
 * <pre>
 * 0 iflag | 4 oflag | 8 cflag | 12 lflag | 16 line | 17 cc[19] | 36 ispeed | 40 ospeed
 * </pre>
 */
final class Termios {
    static final int GET = 0x802C542A;
    static final int SET = 0x402C542B;

    private static final int SIZE = 44;
    private static final int CFLAG_AT = 8;
    private static final int VMIN_AT = 17 + 6;
    private static final int ISPEED_AT = 36;
    private static final int OSPEED_AT = 40;

    private static final int CS8 = 0x30;
    private static final int CREAD = 0x80;
    private static final int HUPCL = 0x400;
    private static final int CLOCAL = 0x800;
    private static final int BOTHER = 0x1000;
    private static final int CRTSCTS = 0x80000000;

    /** The rates of the codes B50 to B38400 (1 to 15), then B57600 to B4000000 (BOTHER + 1 to 15). */
    private static final List<Integer> NAMED_RATES = List.of(
            50, 75, 110, 134, 150, 200, 300, 600, 1200, 1800, 2400, 4800, 9600, 19_200, 38_400, 57_600, 115_200,
            230_400, 460_800, 500_000, 576_000, 921_600, 1_000_000, 1_152_000, 1_500_000, 2_000_000, 2_500_000,
            3_000_000, 3_500_000, 4_000_000);

    private final ByteBuffer fields = ByteBuffer.wrap(new byte[SIZE]).order(ByteOrder.nativeOrder());

    /** 8N1, with no echo, translation or signal characters, deaf to the carrier line, and {@link #withoutHangUp}. */
    static Termios raw(LineSettings settings) {
        Termios raw = new Termios();

        int flow = settings.rtsCts() ? CRTSCTS : 0;
        raw.fields.putInt(CFLAG_AT, CS8 | CREAD | CLOCAL | flow | rateCode(settings.baud()));
        // With VMIN 0 an empty port would read as the end of the file.
        raw.fields.put(VMIN_AT, (byte) 1);
        raw.fields.putInt(ISPEED_AT, settings.baud()).putInt(OSPEED_AT, settings.baud());
        return raw;
    }

    /** With HUPCL, the last close drops DTR and RTS, and the next open raises them. Many boards reset on that. */
    Termios withoutHangUp() {
        fields.putInt(CFLAG_AT, fields.getInt(CFLAG_AT) & ~HUPCL);
        return this;
    }

    /** A rate goes by its code where it has one, since {@code stty} and others can read no other. */
    private static int rateCode(int baud) {
        int number = NAMED_RATES.indexOf(baud) + 1;
        if (number == 0) {
            return BOTHER;
        }
        return number <= 15 ? number : BOTHER + number - 15;
    }

    int baud() {
        return fields.getInt(OSPEED_AT);
    }

    boolean rtsCts() {
        return (fields.getInt(CFLAG_AT) & CRTSCTS) != 0;
    }

    @SuppressWarnings("ByteBufferBackingArray") // It wraps a whole array.
    byte[] bytes() {
        return fields.array();
    }
}
