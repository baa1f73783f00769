package org.skybridge.zenoh.codec;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.text.Words;

/**
 * A key expression in canonical form. {@code *} is one chunk, {@code **} any number of chunks, {@code $*} any text
 * within a chunk; a chunk that starts with {@code @} is matched by itself alone. Matching allocates, so it is done when
 * declarations change and never for a message.
 */
public final class KeyExpr {
    public static final int MAX_BYTES = 2048;

    /** Intersects every key, those with {@code @} too. It stands for an interest with no key, and is never sent. */
    public static final KeyExpr EVERYTHING = new KeyExpr("*?");

    private static final String CACHE = "/@adv/";
    private static final String ANY_CHUNKS = "**";
    private static final String ANY_CHUNK = "*";
    private static final String ANY_TEXT = "$*";

    private final String text;
    private final byte[] bytes;
    /** How much of the text every matching key starts with. */
    private final int fixedLength;

    private KeyExpr(String text) {
        this.text = text;
        this.bytes = text.getBytes(StandardCharsets.UTF_8);
        int star = text.indexOf('*');
        this.fixedLength = star < 0 ? text.length() : Math.max(0, star - 1);
    }

    /** The canonical form of the text, or null if it is no key expression or is too long. */
    public static @Nullable KeyExpr parse(String text) {
        List<String> chunks = new ArrayList<>();
        boolean anyChunksDue = false;
        for (String written : text.split("/", -1)) {
            String chunk = canonicalChunk(written);
            if (chunk == null) {
                return null;
            }
            if (chunk.equals(ANY_CHUNKS)) {
                anyChunksDue = true;
                continue;
            }
            if (anyChunksDue && !chunk.equals(ANY_CHUNK)) {
                chunks.add(ANY_CHUNKS);
                anyChunksDue = false;
            }
            chunks.add(chunk);
        }
        if (anyChunksDue) {
            chunks.add(ANY_CHUNKS);
        }
        KeyExpr key = new KeyExpr(String.join("/", chunks));
        return key.bytes.length <= MAX_BYTES ? key : null;
    }

    /** As {@link #parse}, for text that the gateway composed; refused if it is no key expression. */
    public static KeyExpr of(String text) {
        KeyExpr key = parse(text);
        if (key == null) {
            throw new RefusedException("'" + Words.printable(text) + "' is not a Zenoh key: its parts, between"
                    + " slashes, must not be empty or hold any of * $ ? #");
        }
        return key;
    }

    private static @Nullable String canonicalChunk(String chunk) {
        if (chunk.equals(ANY_CHUNK) || chunk.equals(ANY_CHUNKS)) {
            return chunk;
        }
        if (chunk.isEmpty() || chunk.replace(ANY_TEXT, "").chars().anyMatch(c -> "*$?#".indexOf(c) >= 0)) {
            return null;
        }
        String single = chunk.contains(ANY_TEXT) ? chunk.replaceAll("(\\$\\*)++", "\\$*") : chunk;
        return single.equals(ANY_TEXT) ? ANY_CHUNK : single;
    }

    public String text() {
        return text;
    }

    /** Its UTF-8, which must not be changed. */
    public byte[] bytes() {
        return bytes;
    }

    public boolean isWild() {
        return fixedLength < text.length();
    }

    /** Whether it names the cache of a publisher, as {@code KEY/@adv/...} does. */
    public boolean isOfCache() {
        return text.contains(CACHE);
    }

    /** The publisher's key within that of its cache; any other key as it is. */
    public String withoutCache() {
        return isOfCache() ? text.substring(0, text.indexOf(CACHE)) : text;
    }

    /** Whether its text is the prefix, or goes on from it with a slash. */
    public boolean isUnder(String prefix) {
        return text.startsWith(prefix) && (text.length() == prefix.length() || text.charAt(prefix.length()) == '/');
    }

    /** Whether some key matches both. */
    public boolean intersects(KeyExpr other) {
        return equals(EVERYTHING) || other.equals(EVERYTHING) || compare(other, false);
    }

    /** Whether every key that matches the other matches this. */
    public boolean includes(KeyExpr other) {
        return compare(other, true);
    }

    private boolean compare(KeyExpr other, boolean including) {
        if (text.equals(other.text)) {
            return true;
        }
        return (isWild() || other.isWild())
                && text.regionMatches(0, other.text, 0, Math.min(fixedLength, other.fixedLength))
                && startsAlike(bytes, other.bytes)
                && align(text.split("/", -1), other.text.split("/", -1), including, true);
    }

    /** Rules most keys out at no cost in memory: it compares each chunk up to its first wildcard, until a {@code **}. */
    private static boolean startsAlike(byte[] a, byte[] b) {
        for (int i = 0, j = 0; i < a.length && j < b.length; i++, j++) {
            if (isAnyChunks(a, i) || isAnyChunks(b, j)) {
                return true;
            } else if (a[i] == '*' || a[i] == '$' || b[j] == '*' || b[j] == '$') {
                i = chunkEnd(a, i);
                j = chunkEnd(b, j);
            } else if (a[i] != b[j]) {
                return false;
            }
        }
        return true;
    }

    private static boolean isAnyChunks(byte[] key, int at) {
        return key[at] == '*' && at + 1 < key.length && key[at + 1] == '*';
    }

    private static int chunkEnd(byte[] key, int from) {
        int end = from;
        while (end < key.length && key[end] != '/') {
            end++;
        }
        return end;
    }

    /**
     * Aligns two sequences, of chunks or of characters, in which {@code **} is any run. It fills a table from the ends
     * backwards, since backtracking would take exponential time on a hostile key.
     */
    private static boolean align(String[] a, String[] b, boolean including, boolean ofChunks) {
        boolean[] below = new boolean[b.length + 1];
        for (int i = a.length; i >= 0; i--) {
            boolean[] row = new boolean[b.length + 1];
            for (int j = b.length; j >= 0; j--) {
                boolean inA = i < a.length;
                boolean inB = j < b.length;
                boolean runInA = inA && a[i].equals(ANY_CHUNKS);
                boolean runInB = inB && b[j].equals(ANY_CHUNKS);
                if (runInA) {
                    row[j] = below[j] || (inB && row[j + 1] && !(ofChunks && isVerbatim(b[j])));
                } else if (runInB) {
                    row[j] = !including && (row[j + 1] || (inA && below[j] && !(ofChunks && isVerbatim(a[i]))));
                } else if (inA && inB) {
                    row[j] = below[j + 1] && (a[i].equals(b[j]) || (ofChunks && chunks(a[i], b[j], including)));
                } else {
                    row[j] = !inA && !inB;
                }
            }
            below = row;
        }
        return below[0];
    }

    private static boolean chunks(String a, String b, boolean including) {
        if (isVerbatim(a) || isVerbatim(b)) {
            return false;
        }
        if (a.equals(ANY_CHUNK) || b.equals(ANY_CHUNK)) {
            return !including || a.equals(ANY_CHUNK);
        }
        return (a.contains(ANY_TEXT) || b.contains(ANY_TEXT)) && align(letters(a), letters(b), including, false);
    }

    private static String[] letters(String chunk) {
        return chunk.replace(ANY_TEXT, ANY_CHUNK)
                .chars()
                .mapToObj(c -> c == '*' ? ANY_CHUNKS : Character.toString(c))
                .toArray(String[]::new);
    }

    private static boolean isVerbatim(String chunk) {
        return chunk.charAt(0) == '@';
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof KeyExpr key && text.equals(key.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public String toString() {
        return text;
    }
}
