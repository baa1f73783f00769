package org.skybridge.record.capture;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.internal.text.Words;
import org.skybridge.record.mcap.McapWriter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What {@code sky:record start} begins: one file, until it is stopped or a write fails. */
public final class ManualRecording extends Recording {
    private static final Logger LOG = LoggerFactory.getLogger(ManualRecording.class);

    private final Path path;

    /** Owns the writer, whose header has been written. */
    public ManualRecording(Context context, List<TopicPattern> patterns, Path path, McapWriter writer) {
        super(context, new Selection(patterns, null), null);
        this.path = path;
        open(path, writer, wallOffsetNs());
    }

    /** Makes a new file, or leaves none behind. */
    public static ManualRecording create(Context context, List<TopicPattern> patterns, Path path) throws IOException {
        return new ManualRecording(context, patterns, path, RecordingFile.create(path));
    }

    @Override
    String folder() {
        return "";
    }

    @Override
    void step(boolean flush, boolean last) {
        RecordingFile to = Objects.requireNonNull(file);
        try {
            if (flush) {
                queue.seal();
            }
            while (problem.isEmpty() && queue.peek() != null) {
                write(to, queue);
            }
            if (flush) {
                to.sync();
            }
        } catch (IOException | RuntimeException | LinkageError e) {
            fail(e);
            stop();
        }
    }

    @Override
    void end() {
        try {
            finishFile();
        } catch (IOException e) {
            fail(e);
        }
        LOG.info(
                "Recording to {} has ended, with {}",
                Words.printable(path.toString()),
                Words.count(info().samples(), "sample"));
    }

    private void fail(Throwable cause) {
        if (problem.isEmpty()) {
            problem = "cannot write: " + UserFiles.reason(cause);
            LOG.warn(
                    "Recording to {} has stopped; {}. What was written can be read",
                    Words.printable(path.toString()),
                    problem);
        }
    }
}
