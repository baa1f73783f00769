package org.skybridge.link.store;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Loop;
import org.skybridge.internal.support.Threads;
import org.skybridge.internal.support.UserFiles;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The saved sessions of all links, as {@code LINK.N.session} in one folder, and the thread that writes them. */
public final class SessionFolder implements Handle {
    private static final Logger LOG = LoggerFactory.getLogger(SessionFolder.class);
    private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");
    private static final Pattern NAME = Pattern.compile("([^.]+)\\.([0-9]{1,9})\\.session");
    private static final long CLOSING_SECONDS = 3;

    final Loop loop;
    final String boot;

    /** When the loop's clock read 0, by the JVM's, which on Linux counts from the boot. */
    final long loopStartNs;

    /** It starts no thread until there is something to write. */
    final ThreadPoolExecutor writer = new ScheduledThreadPoolExecutor(
            1, work -> Threads.daemon("skybridge-sessions", work), new ThreadPoolExecutor.DiscardPolicy());

    private final @Nullable Path folder;
    private final Map<String, LinkStore> stores = new HashMap<>();
    private int lastNumber;

    /** Reads the folder, and so blocks. With no folder, sessions last as long as this object. */
    public SessionFolder(Loop loop, @Nullable Path folder, String boot) {
        this.loop = loop;
        this.folder = folder;
        this.boot = boot;
        loopStartNs = boot.isEmpty() ? 0 : System.nanoTime() - loop.clockNs();

        if (folder != null && Files.isDirectory(folder)) {
            try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
                files.forEach(this::load);
                deleteOrphanedSamples(folder);
            } catch (IOException e) {
                LOG.warn("cannot read the saved sessions in {}: {}", folder, UserFiles.reason(e));
            }
        }
    }

    /** The sessions in a state folder, if there is one and the system tells its boots apart. */
    public static SessionFolder in(Loop loop, @Nullable String state) {
        try {
            return new SessionFolder(
                    loop,
                    state == null ? null : Path.of(state, "sessions"),
                    Files.readString(BOOT_ID).strip());
        } catch (IOException e) {
            LOG.info("sessions are not saved, since {} cannot be read", BOOT_ID);
            return new SessionFolder(loop, null, "");
        }
    }

    public LinkStore of(String link) {
        return stores.computeIfAbsent(link, unused -> new LinkStore(this));
    }

    @Nullable
    Path newFile(String link) {
        return folder == null ? null : folder.resolve(link + "." + ++lastNumber + ".session");
    }

    private void load(Path file) {
        Matcher name = NAME.matcher(String.valueOf(file.getFileName()));
        if (!name.matches()) {
            return;
        }
        lastNumber = Math.max(lastNumber, Integer.parseInt(name.group(2)));
        try {
            int[] numbers = new int[SessionFile.NUMBERS];
            SessionFile.Contents contents = SessionFile.read(file, numbers);
            if (contents == null) {
                Files.delete(file);
            } else if (contents.boot().equals(boot)) {
                LinkStore store = of(name.group(1));
                SavedSlot slot = new SavedSlot(store, file, SessionFile.map(file), contents, numbers);
                slot.loadRetained(file);
                store.add(slot);
            } else {
                setAside(file, "it is from an earlier boot of this host");
            }
        } catch (IOException e) {
            setAside(file, UserFiles.reason(e));
        }
    }

    /** A new session could get the name of the one that they belonged to. */
    private static void deleteOrphanedSamples(Path folder) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*" + RetainedSamples.SUFFIX)) {
            for (Path file : files) {
                String session = String.valueOf(file.getFileName()).replace(RetainedSamples.SUFFIX, ".session");
                if (!Files.exists(folder.resolve(session))) {
                    Files.delete(file);
                }
            }
        }
    }

    /** Only the latest such file is kept, so that they cannot fill the folder. */
    private static void setAside(Path file, String reason) {
        LOG.warn("the saved session {} is set aside: {}", file, reason);
        try {
            Files.move(file, file.resolveSibling("set-aside"), StandardCopyOption.REPLACE_EXISTING);
        } catch (IOException e) {
            LOG.warn("cannot move {}: {}", file, UserFiles.reason(e));
        }
    }

    /** Waits for the records that are still to be written. Off the loop. */
    @Override
    public void close() {
        writer.shutdown();
        try {
            if (!writer.awaitTermination(CLOSING_SECONDS, TimeUnit.SECONDS)) {
                LOG.warn("saving the sessions took over {} s; their devices may have to connect anew", CLOSING_SECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
