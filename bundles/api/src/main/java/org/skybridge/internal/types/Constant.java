package org.skybridge.internal.types;

/**
 * A constant of a definition.
 *
 * @param value a whole number in decimal digits, or else the text as it was written
 */
public record Constant(String name, BaseType base, String value) {}
