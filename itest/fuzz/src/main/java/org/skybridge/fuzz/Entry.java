package org.skybridge.fuzz;

/** What Jazzer calls. Its one argument names the target. */
public final class Entry {
    private static Target target;

    private Entry() {}

    public static void fuzzerInitialize(String[] arguments) {
        target = Parser.named(arguments[0]).target();
    }

    public static void fuzzerTestOneInput(byte[] input) throws Exception {
        target.accept(input);
    }
}
