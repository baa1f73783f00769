package org.skybridge.types.definition;

import java.util.List;
import org.skybridge.internal.types.Constant;
import org.skybridge.internal.types.Field;

/**
 * A type as it is written, before the types that it uses are looked up.
 *
 * @param version PX4's {@code MESSAGE_VERSION}, or 0
 */
public record Definition(
        String name, String file, String text, List<Field> fields, List<Constant> constants, int version) {}
