package org.skybridge.launcher.process;

import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.logging.Formatter;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.regex.Pattern;
import org.skybridge.internal.text.Words;

/** One line for each event, whatever the text holds. */
final class LogFormat extends Formatter {
    static final int LONGEST_MESSAGE = 2000;
    private static final int DEEPEST_CAUSE = 4;
    private static final Pattern PRODUCT_LOGGER =
            Pattern.compile("^org\\.skybridge\\.((?:transport\\.|example\\.)?\\w+)\\..*");

    private final DateTimeFormatter time = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS'Z '", Locale.ROOT)
            .withZone(ZoneOffset.UTC);
    private final boolean journal;

    /** The journal stamps the time itself, and reads the priority from a prefix. */
    LogFormat(boolean journal) {
        this.journal = journal;
    }

    @Override
    public String format(LogRecord event) {
        int level = event.getLevel().intValue();
        int priority = level >= Level.SEVERE.intValue()
                ? 3
                : level >= Level.WARNING.intValue() ? 4 : level >= Level.INFO.intValue() ? 6 : 7;
        String word = switch (priority) {
            case 3 -> "ERROR ";
            case 4 -> "WARN  ";
            case 6 -> "INFO  ";
            default -> "DEBUG ";
        };
        StringBuilder message = new StringBuilder(source(event)).append(": ").append(formatMessage(event));
        Throwable cause = event.getThrown();
        for (int depth = 0; cause != null && depth < DEEPEST_CAUSE; depth++, cause = cause.getCause()) {
            message.append(": ").append(cause);
            if (cause.getCause() == null && cause.getStackTrace().length > 0) {
                message.append(" at ").append(cause.getStackTrace()[0]);
            }
        }
        if (message.length() > LONGEST_MESSAGE) {
            message.replace(LONGEST_MESSAGE, message.length(), "...");
        }
        String head = journal ? "<" + priority + ">" : time.format(event.getInstant()) + word;
        return head + Words.printable(message.toString()) + "\n";
    }

    /** The bundle's short name for the product's loggers, and the logger's whole name for others. */
    private static String source(LogRecord event) {
        return PRODUCT_LOGGER.matcher(String.valueOf(event.getLoggerName())).replaceFirst("$1");
    }
}
