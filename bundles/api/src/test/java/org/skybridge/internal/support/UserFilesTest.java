package org.skybridge.internal.support;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class UserFilesTest {
    @Rule
    public final TemporaryFolder scratch = new TemporaryFolder();

    private static String refusal(Path file) {
        return UserFiles.reason(assertThrows(IOException.class, () -> UserFiles.read(file, 1)));
    }

    @Test
    public void aFileIsReadWholeOrNotAtAll() throws IOException {
        Path file = Files.write(scratch.newFile().toPath(), new byte[1 << 20]);
        assertEquals(1 << 20, UserFiles.read(file, 1).length);
        assertEquals("it is larger than 1 MiB", refusal(Files.write(file, new byte[(1 << 20) + 1])));
    }

    @Test(timeout = 60_000)
    public void whatIsNoFileIsRefusedWithoutWaiting() throws Exception {
        Path pipe = scratch.getRoot().toPath().resolve("pipe");
        assertEquals("no such file or folder", refusal(pipe));
        assertEquals(0, new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor());
        assertEquals("it is not a regular file", refusal(pipe));
        assertEquals("it is not a regular file", refusal(pipe.getParent()));
    }
}
