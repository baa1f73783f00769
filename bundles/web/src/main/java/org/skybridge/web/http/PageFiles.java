package org.skybridge.web.http;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The files of the page, all from this bundle. Only the paths listed here are served. */
final class PageFiles {
    private static final String OWN = "/org/skybridge/web/page";
    private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist";
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

    record File(String type, String text) {}

    private PageFiles() {}

    static @Nullable File find(String path) throws IOException {
        String resource = switch (path) {
            case "/" -> OWN + "/index.html";
            case "/page.css", "/icon.svg", "/main.js", "/common.js", "/topics.js", "/plots.js", "/status.js" ->
                OWN + path;
            case "/uPlot.iife.min.js", "/uPlot.min.css" -> UPLOT + path;
            default -> null;
        };
        if (resource == null) {
            return null;
        }
        try (InputStream in = Objects.requireNonNull(PageFiles.class.getResourceAsStream(resource), resource)) {
            String type = TYPES.get(resource.substring(resource.lastIndexOf('.') + 1));
            return new File(type + "; charset=utf-8", new String(in.readAllBytes(), StandardCharsets.UTF_8));
        }
    }
}
