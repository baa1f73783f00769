package org.skybridge.types.files;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.types.BaseType;
import org.skybridge.types.definition.DefinitionText;

/** Takes apart the text in which a recording carries a type and those that it uses. */
public final class SchemaText {
    private static final Pattern HEADING = Pattern.compile("(?m)^={3,}+[ \t]*+\\R(MSG|IDL): *+(\\S++)[ \t]*+\\R?");
    private static final Pattern NAME = Pattern.compile("(\\w+)/(?:\\w+/)?(\\w+)");

    private SchemaText() {}

    public static List<DefinitionText> split(String name, String text) {
        List<DefinitionText> sources = new ArrayList<>();
        Matcher heading = HEADING.matcher(text);
        boolean more = heading.find();
        // Only ros2idl has a heading before its first type.
        if (!more || !heading.group(1).equals("IDL")) {
            sources.add(new DefinitionText(
                    asMessage(name), name, text.substring(0, more ? heading.start() : text.length())));
        }
        while (more) {
            String used = heading.group(2);
            String file = heading.group(1).equals("IDL") ? used + ".idl" : used;
            int start = heading.end();
            more = heading.find();
            sources.add(new DefinitionText(
                    asMessage(used), file, text.substring(start, more ? heading.start() : text.length())));
        }
        return sources;
    }

    /** Such a text has only messages, even where they are the parts of a service or an action. */
    public static String asMessage(String name) {
        Matcher parts = NAME.matcher(name);
        if (!parts.matches()) {
            throw new RefusedException(BaseType.quoted(name) + " is no type name such as std_msgs/msg/String");
        }
        return parts.replaceFirst("$1/msg/$2");
    }
}
