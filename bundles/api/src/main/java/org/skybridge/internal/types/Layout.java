package org.skybridge.internal.types;

import java.util.List;
import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.types.MessageType;

/** A type with its parts. Each {@link MessageType} that a {@link TypeStore} gives is one. */
@ProviderType
public interface Layout extends MessageType {
    List<Field> fields();

    /** The type of a field whose base is {@link BaseType#NESTED}. */
    Layout typeOf(Field field);

    List<Constant> constants();

    /** The file that it was read from. */
    String file();
}
