package org.skybridge.record.export;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;
import org.skybridge.internal.text.Words;

/** Where {@code skybridge bag} prints. */
public record Console(OutputStream out, PrintStream err) {
    /** System.out would hide a full disk, and a reader that has gone. */
    static Console ofProcess() {
        return new Console(new FileOutputStream(FileDescriptor.out), System.err);
    }

    void print(String text) throws IOException {
        out.write(text.getBytes(StandardCharsets.UTF_8));
        out.flush();
    }

    int misused(@Nullable String message) {
        return fail(2, message + "; see 'skybridge bag --help'");
    }

    int fail(int status, String message) {
        err.println("skybridge: " + Words.printable(message));
        return status;
    }
}
