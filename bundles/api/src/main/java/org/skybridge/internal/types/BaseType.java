package org.skybridge.internal.types;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.text.Words;

/** What one element of a field is. */
public enum BaseType {
    NESTED(1, 0),
    INT8(2, 1),
    UINT8(3, 1),
    CHAR(3, 1),
    INT16(4, 2),
    UINT16(5, 2),
    INT32(6, 4),
    UINT32(7, 4),
    INT64(8, 8),
    UINT64(9, 8),
    FLOAT32(10, 4),
    FLOAT64(11, 8),
    BOOL(15, 1),
    BYTE(16, 1),
    STRING(17, 0),
    WSTRING(18, 0);

    public static final Map<String, BaseType> BY_KEYWORD = Arrays.stream(values())
            .filter(base -> base != NESTED)
            .collect(Collectors.toUnmodifiableMap(BaseType::keyword, base -> base));

    private static final int LONGEST_QUOTED = 40;
    private static final Pattern PREFIXED = Pattern.compile("([+-]?)0([xob])([0-9a-f]{1,64})");
    private static final Pattern DECIMAL =
            Pattern.compile("[+-]?(?:\\d{1,400}(?:\\.\\d{0,400})?|\\.\\d{1,400})(?:e[+-]?\\d{1,3})?");

    /** Its number in a type description. */
    public final int typeId;

    /** Its size and alignment in CDR; 0 for what is not a primitive. */
    public final int bytes;

    BaseType(int typeId, int bytes) {
        this.typeId = typeId;
        this.bytes = bytes;
    }

    public String keyword() {
        return name().toLowerCase(Locale.ROOT);
    }

    public boolean isText() {
        return this == STRING || this == WSTRING;
    }

    public boolean isReal() {
        return this == FLOAT32 || this == FLOAT64;
    }

    public boolean isInteger() {
        return bytes > 0 && this != BOOL && !isReal();
    }

    public boolean isSigned() {
        return this == INT8 || this == INT16 || this == INT32 || this == INT64;
    }

    /** A primitive at an index of the buffer. */
    public Object read(ByteBuffer from, int at) {
        return switch (this) {
            case BOOL -> from.get(at) != 0;
            case INT8 -> (long) from.get(at);
            case UINT8, CHAR, BYTE -> Byte.toUnsignedLong(from.get(at));
            case INT16 -> (long) from.getShort(at);
            case UINT16 -> Short.toUnsignedLong(from.getShort(at));
            case INT32 -> (long) from.getInt(at);
            case UINT32 -> Integer.toUnsignedLong(from.getInt(at));
            case INT64 -> from.getLong(at);
            case UINT64 -> unsigned(from.getLong(at));
            case FLOAT32 -> from.getFloat(at);
            case FLOAT64 -> from.getDouble(at);
            case NESTED, STRING, WSTRING -> throw new IllegalStateException(name());
        };
    }

    /** The bits of a primitive, given as a value or as text. Refused unless this type can hold it. */
    public long bits(Object value) {
        if (value instanceof Map || value instanceof Collection) {
            throw misfit(value);
        }
        String text = value.toString().strip().toLowerCase(Locale.ROOT);
        return switch (this) {
            case BOOL ->
                switch (text) {
                    case "true", "1" -> 1;
                    case "false", "0" -> 0;
                    default -> throw misfit(value);
                };
            case FLOAT32 -> Float.floatToIntBits((float) real(text, value));
            case FLOAT64 -> Double.doubleToLongBits(real(text, value));
            default -> integer(text, value);
        };
    }

    public RefusedException misfit(Object value) {
        String shown = value instanceof Map ? "a map" : value instanceof Collection ? "a list" : quoted(value);
        return new RefusedException(shown + " does not fit " + keyword());
    }

    public static String quoted(Object value) {
        String text = value.toString();
        return "'" + Words.printable(text.length() > LONGEST_QUOTED ? text.substring(0, LONGEST_QUOTED) + "..." : text)
                + "'";
    }

    private double real(String text, Object value) {
        return switch (text) {
            case "nan", ".nan" -> Double.NaN;
            case "inf", "+inf", ".inf", "+.inf", "infinity" -> Double.POSITIVE_INFINITY;
            case "-inf", "-.inf", "-infinity" -> Double.NEGATIVE_INFINITY;
            default -> {
                if (!DECIMAL.matcher(text).matches()) {
                    throw misfit(value);
                }
                double real = this == FLOAT32 ? Float.parseFloat(text) : Double.parseDouble(text);
                if (Double.isInfinite(real)) {
                    throw misfit(value);
                }
                yield real;
            }
        };
    }

    private long integer(String text, Object value) {
        Matcher prefixed = PREFIXED.matcher(text);
        BigInteger integer;
        try {
            if (prefixed.matches()) {
                int radix =
                        prefixed.group(2).equals("x") ? 16 : prefixed.group(2).equals("o") ? 8 : 2;
                integer = new BigInteger(prefixed.group(1) + prefixed.group(3), radix);
            } else if (DECIMAL.matcher(text).matches()) {
                integer = new BigDecimal(text).toBigIntegerExact();
            } else {
                throw misfit(value);
            }
        } catch (ArithmeticException | NumberFormatException e) {
            throw misfit(value);
        }
        if (isSigned() ? integer.bitLength() >= 8 * bytes : integer.signum() < 0 || integer.bitLength() > 8 * bytes) {
            throw misfit(value);
        }
        return integer.longValue();
    }

    private static Number unsigned(long bits) {
        return bits >= 0 ? (Number) bits : new BigInteger(Long.toUnsignedString(bits));
    }
}
