package org.skybridge.api.types;

import java.util.Map;
import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.topic.Sample;

/**
 * One definition. Values are maps in field order, lists, strings, booleans and numbers. Any thread.
 */
@ProviderType
public interface MessageType {
    String name();

    /** The size of every sample's CDR body, or 0 if it varies. */
    int fixedSize();

    /** {@code RIHS01_} and 64 hexadecimal digits. */
    String hash();

    /** PX4's {@code MESSAGE_VERSION}, or 0. */
    int version();

    /** Its text and that of the types it uses, in the form that MCAP calls {@code ros2msg}. */
    String definition();

    /** Refused, naming the field, if the sample is not of this type. */
    Map<String, Object> decode(Sample sample);

    /** Makes a little-endian CDR body. Absent fields get their defaults. Refused, naming the field, if one is wrong. */
    byte[] encode(Map<String, ?> value);
}
