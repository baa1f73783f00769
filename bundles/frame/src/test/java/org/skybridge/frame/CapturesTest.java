package org.skybridge.frame;

import static org.junit.Assert.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.skybridge.api.wire.Framing;
import org.skybridge.testkit.Transcript;

/** What real clients, real firmware and the real agent wrote, each direction joined into one stream. */
@RunWith(Parameterized.class)
public class CapturesTest {
    @Parameterized.Parameters(name = "{0}, from the device: {2}")
    public static List<Object[]> captures() {
        List<Object[]> captures = new ArrayList<>();
        for (boolean fromDevice : List.of(true, false)) {
            captures.add(new Object[] {"xrce/px4-serial.txt", new XrceSerialFraming(), fromDevice});
            captures.add(new Object[] {"xrce/firmware-serial.txt", new XrceSerialFraming(), fromDevice});
            captures.add(new Object[] {"xrce/px4-tcp.txt", new LengthPrefixFraming(), fromDevice});
            captures.add(new Object[] {"zenoh/serial-client-session.txt", new ZenohSerialFraming(), fromDevice});
            captures.add(new Object[] {"zenoh/tcp-client-session.txt", new LengthPrefixFraming(), fromDevice});
            captures.add(new Object[] {"zenoh/tcp-peer-batch-fragment.txt", new LengthPrefixFraming(), fromDevice});
        }
        return captures;
    }

    private final Framing framing;
    private final boolean fromDevice;
    private final String hex;
    private final byte[] stream;
    private final End whole;

    public CapturesTest(String file, Framing framing, boolean fromDevice) {
        this.framing = framing;
        this.fromDevice = fromDevice;
        hex = Transcript.read(file).stream()
                .filter(line -> line.fromDevice() == fromDevice)
                .map(Transcript.Line::hex)
                .collect(Collectors.joining());
        stream = End.HEX.parseHex(hex);
        whole = receiver().feed(hex);
    }

    @Test
    public void decodesWithoutAFaultAndEncodesToTheSameBytes() {
        assertEquals(Map.of(), whole.faults);
        assertEquals(0, whole.codec.pending());
        End sender = new End(framing, fromDevice);
        String encoded = whole.frames.stream().map(sender::encode).collect(Collectors.joining());
        // Zenoh's serial line opens with two packets of 9 bytes that carry no frame.
        assertEquals(hex.substring(framing instanceof ZenohSerialFraming ? 2 * 18 : 0), encoded);
    }

    @Test
    public void givesTheSameFramesInPiecesOfAnySize() {
        for (int size : new int[] {1, 2, 3, 7, 42, 255, 2047, 2049}) {
            End end = receiver();
            for (int at = 0; at < stream.length; at += size) {
                end.feed(stream, at, Math.min(at + size, stream.length));
            }
            assertEquals("pieces of " + size, whole.outcome(), end.outcome());
        }
    }

    @Test
    public void givesTheSameFrameWhenSplitAtEveryOffset() {
        cutAtEveryOffset(false);
    }

    @Test
    public void aNewCodecTakesOverAtEveryOffset() {
        cutAtEveryOffset(true);
    }

    /** For each offset it decodes only the frame in which that lies, since the whole stream would take minutes. */
    private void cutAtEveryOffset(boolean takeOver) {
        End bytewise = receiver();
        End end = receiver();
        int start = 0;
        for (int stop = 1; stop <= stream.length; stop++) {
            if (bytewise.feed(stream, stop - 1, stop).codec.pending() > 0) {
                continue;
            }
            for (int cut = start; cut < stop; cut++) {
                end.frames.clear();
                assertEquals(cut - start, end.feed(stream, start, cut).codec.pending());
                if (takeOver) {
                    end.replaceCodec();
                    end.feed(stream, start, cut);
                }
                assertEquals("cut at " + cut, bytewise.frames, end.feed(stream, cut, stop).frames);
            }
            bytewise.frames.clear();
            start = stop;
        }
        assertEquals(stream.length, start);
        assertEquals(Map.of(), end.faults);
    }

    private End receiver() {
        return new End(framing, !fromDevice);
    }
}
