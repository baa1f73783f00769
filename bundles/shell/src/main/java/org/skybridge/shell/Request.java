package org.skybridge.shell;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.skybridge.api.RefusedException;

/**
 * What a client asks, once on each connection. Numbers are big-endian.
 *
 * <pre>
 * shell:  'G'
 * client: kind:1  prompt:writeUTF  columns:4  rows:4  count:4  count * (length:4 UTF-8)
 * shell:  any number of ('O' or 'E') length:4 bytes, for standard output and error; then 'X' status:4
 * </pre>
 *
 * The client ends a command early by closing the connection.
 *
 * @param kind {@link #LINE} as typed, {@link #WORDS} that are split already, or {@link #COMPLETE} what follows the words
 * @param prompt names the variables to keep between requests, or is empty
 */
record Request(int kind, String prompt, int columns, int rows, List<String> words) {
    static final int LINE = 'L';
    static final int WORDS = 'W';
    static final int COMPLETE = 'C';
    static final int MAX_BYTES = 1 << 20;

    static Request read(DataInputStream in) throws IOException {
        int kind = in.readByte();
        if (kind != LINE && kind != WORDS && kind != COMPLETE) {
            throw new RefusedException("this socket serves 'skybridge shell' only");
        }
        String prompt = in.readUTF();
        int columns = Math.max(0, in.readInt());
        int rows = Math.max(0, in.readInt());
        List<String> words = new ArrayList<>();
        int room = MAX_BYTES;
        for (int left = in.readInt(); left > 0; left--) {
            int length = in.readInt();
            room -= Integer.BYTES;
            if (length < 0 || length > room) {
                throw new RefusedException("a command is at most " + MAX_BYTES + " bytes long");
            }
            room -= length;
            byte[] word = new byte[length];
            in.readFully(word);
            words.add(new String(word, StandardCharsets.UTF_8));
        }
        return new Request(kind, prompt, columns, rows, words);
    }
}
