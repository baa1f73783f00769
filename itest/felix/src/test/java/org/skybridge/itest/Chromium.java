package org.skybridge.itest;

import static org.junit.Assert.assertTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.skybridge.internal.text.Json;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Needs;

/** Headless Chromium with one tab, driven over its DevTools protocol. It can reach only loopback. */
final class Chromium implements AutoCloseable {
    private final Launched browser;
    private final JsonSocket devTools;
    private String tab = "";
    private int lastId;

    /** Skips the test if there is no {@code chromium} on the path; in CI, fails it. */
    Chromium(Path folder) {
        Needs.inCi(
                Stream.of(System.getenv("PATH").split(File.pathSeparator))
                        .anyMatch(bin -> Files.isExecutable(Path.of(bin, "chromium"))),
                "chromium is not installed");
        List<String> command = new ArrayList<>(List.of(
                "chromium",
                "--headless",
                "--disable-gpu",
                "--disable-dev-shm-usage",
                "--disable-background-networking",
                "--disable-component-update",
                "--no-first-run",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--remote-debugging-port=0",
                "--user-data-dir=" + folder.resolve("profile")));
        if (System.getProperty("user.name").equals("root")) {
            command.add("--no-sandbox");
        }
        browser = new Launched(folder, Map.of("HOME", folder.toString()), command);
        try {
            browser.awaitOutput("/devtools/browser/");
            Matcher address = Pattern.compile("ws://\\S+").matcher(browser.err());
            assertTrue(address.find());
            devTools = new JsonSocket(address.group());
            Object target =
                    call("Target.createTarget", Map.of("url", "about:blank")).get("targetId");
            tab = (String) call("Target.attachToTarget", Map.of("targetId", target, "flatten", true))
                    .get("sessionId");
            call("Runtime.enable", Map.of());
            call("Log.enable", Map.of());
        } catch (RuntimeException | AssertionError e) {
            close();
            throw e;
        }
    }

    private Map<?, ?> call(String method, Map<String, ?> parameters) {
        Integer id = ++lastId;
        Map<String, Object> request = new HashMap<>(Map.of("id", id, "method", method, "params", parameters));
        if (!tab.isEmpty()) {
            request.put("sessionId", tab);
        }
        devTools.send(Json.of(request));
        Map<String, Object> reply = devTools.take(text -> id.equals(text.get("id")));
        assertTrue(reply.toString(), reply.containsKey("result"));
        return (Map<?, ?>) reply.get("result");
    }

    /** Loads the address afresh, also if it is the one shown. */
    void open(String address) {
        call("Page.navigate", Map.of("url", "about:blank"));
        call("Page.navigate", Map.of("url", address));
    }

    void resize(int width, int height) {
        call(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    /** Null if the expression throws. In it, {@code shown(selector, text)} gives the first visible element with that text. */
    Object evaluate(String expression) {
        String helper = "{ const shown = (selector, text = '') => [...document.querySelectorAll(selector)]"
                + ".find(node => node.checkVisibility() && node.textContent.includes(text)); ";
        Map<?, ?> reply = call(
                "Runtime.evaluate",
                Map.of("expression", helper + expression + "}", "returnByValue", true, "awaitPromise", true));
        return ((Map<?, ?>) reply.get("result")).get("value");
    }

    /** The browser holds back each answer of no for a moment, or the questions would keep it busy. */
    void await(String condition) {
        Await.until(
                () -> condition + " in:\n" + evaluate("document.body.innerText") + "\n" + errors(),
                () -> Boolean.TRUE.equals(evaluate("let met; try { met = " + condition
                        + " } catch {} met ? true : new Promise(no => setTimeout(no, 100))")));
    }

    void awaitText(String selector, String text) {
        await("shown(%s, %s)".formatted(Json.of(selector), Json.of(text)));
    }

    /**
     * With the mouse, so that what is covered or out of reach cannot be clicked. The page moves as values arrive, so a
     * click that misses is kept from the page, and made again.
     */
    void click(String selector, String text) {
        awaitText(selector, text);
        Await.until("a click to reach " + selector + " with '" + text + "'", () -> tryClick(selector, text));
    }

    private boolean tryClick(String selector, String text) {
        Object aimed = evaluate("""
                const node = shown(%s, %s);
                removeEventListener('click', window.checkClick, true);
                window.clickHit = false;
                window.checkClick = event => {
                  window.clickHit = event.composedPath().includes(node);
                  if (!window.clickHit) {
                    event.preventDefault();
                    event.stopPropagation();
                  }
                };
                addEventListener('click', window.checkClick, true);
                node.scrollIntoView({block: 'center'});
                const box = node.getBoundingClientRect();
                [box.x + box.width / 2, box.y + box.height / 2]""".formatted(Json.of(selector), Json.of(text)));
        if (!(aimed instanceof List<?> middle)) {
            return false;
        }
        for (String type : List.of("mousePressed", "mouseReleased")) {
            call(
                    "Input.dispatchMouseEvent",
                    Map.of("type", type, "x", middle.get(0), "y", middle.get(1), "button", "left", "clickCount", 1));
        }
        return Boolean.TRUE.equals(evaluate("window.clickHit"));
    }

    void type(String text) {
        call("Input.insertText", Map.of("text", text));
    }

    /** Uncaught exceptions, and what the browser has logged as errors, such as a file that is missing or blocked. */
    List<String> errors() {
        return devTools.texts.stream()
                .map(Object::toString)
                .filter(event -> event.contains("Runtime.exceptionThrown") || event.contains("level=error"))
                .toList();
    }

    @Override
    public void close() {
        List<ProcessHandle> helpers = browser.process().descendants().toList();
        browser.close();
        helpers.forEach(ProcessHandle::destroyForcibly);
    }
}
