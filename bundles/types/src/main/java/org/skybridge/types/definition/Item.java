package org.skybridge.types.definition;

/**
 * A field or a constant as a file gives it, in the words of {@code .msg}. It has not been checked yet.
 *
 * @param literal the constant's value, the field's default, or empty
 */
record Item(int line, String type, String name, String literal, boolean constant, String unit) {
    /** Its line in a {@code .msg} file. */
    String text() {
        return (type + " " + name + (constant ? " = " : " ") + literal).strip() + "\n";
    }
}
