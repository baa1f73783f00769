package org.skybridge.types.definition;

import java.util.ArrayList;
import java.util.List;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.types.BaseType;
import org.skybridge.internal.types.Field;

/** Defaults and constants as definitions write them. */
final class Literals {
    private Literals() {}

    /** Checks the text against the field, and returns one text or a list of them. */
    static Object parse(Field field, String text) {
        if (field.base() == BaseType.NESTED) {
            throw new RefusedException("a field of a message type takes no default, but has " + BaseType.quoted(text));
        }
        if (field.shape() == Field.Shape.SINGLE) {
            return element(field, text);
        }
        if (!text.startsWith("[") || !text.endsWith("]")) {
            throw new RefusedException("an array's default is written like [1, 2], not " + BaseType.quoted(text));
        }
        List<String> items = split(text.substring(1, text.length() - 1).strip());
        field.checkCount(items.size());
        return items.stream().map(item -> element(field, item)).toList();
    }

    private static String element(Field field, String text) {
        if (!field.base().isText()) {
            field.base().bits(text);
            return text;
        }
        String value = unquote(text);
        field.checkText(value);
        return value;
    }

    static String unquote(String text) {
        if (text.length() < 2 || !isQuote(text.charAt(0)) || text.charAt(0) != text.charAt(text.length() - 1)) {
            return text;
        }
        if (closingQuote(text, 0) != text.length() - 1) {
            throw new RefusedException("a quote inside " + BaseType.quoted(text) + " needs a backslash");
        }
        String quote = text.substring(0, 1);
        return text.substring(1, text.length() - 1).replace("\\" + quote, quote);
    }

    private static List<String> split(String text) {
        List<String> items = new ArrayList<>();
        int start = 0;
        while (start < text.length()) {
            int from = isQuote(text.charAt(start)) ? closingQuote(text, start) : start;
            if (from < 0) {
                throw new RefusedException("a quote is not closed in " + BaseType.quoted(text));
            }
            int comma = text.indexOf(',', from);
            int end = comma < 0 ? text.length() : comma;
            if (end == start) {
                throw new RefusedException("an element is missing in " + BaseType.quoted(text));
            }
            items.add(text.substring(start, end).strip());
            start = end + 1;
            while (start < text.length() && text.charAt(start) == ' ') {
                start++;
            }
        }
        return items;
    }

    private static int closingQuote(String text, int opening) {
        int at = opening;
        do {
            at = text.indexOf(text.charAt(opening), at + 1);
        } while (at > 0 && text.charAt(at - 1) == '\\');
        return at;
    }

    private static boolean isQuote(char c) {
        return c == '"' || c == '\'';
    }
}
