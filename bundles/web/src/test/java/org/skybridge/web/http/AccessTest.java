package org.skybridge.web.http;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.yaml.ConfigSource;
import org.skybridge.internal.yaml.ErrorList;
import org.skybridge.internal.yaml.FileSnapshot;

public class AccessTest {
    private static final String TOKEN = "0123456789abcdef";

    @Rule
    public final TemporaryFolder scratch = new TemporaryFolder();

    private WebSettings read(String yaml) throws IOException {
        Path file = Files.writeString(scratch.getRoot().toPath().resolve("web.yaml"), yaml);
        FileSnapshot files = new FileSnapshot();
        ErrorList errors = new ErrorList();
        WebSettings settings = WebSettings.read(
                new ConfigSource.File(file).parse(files, errors).orElseThrow(), files);
        errors.refuseIfAny();
        return settings;
    }

    private void saveToken(String text) throws IOException {
        Files.writeString(scratch.getRoot().toPath().resolve("token"), text);
    }

    @Test
    public void theDefaultIsLoopbackAndReadOnly() throws IOException {
        for (String yaml : List.of("8765", "{}", "{listen: '8765'}")) {
            WebSettings settings = read(yaml);
            assertEquals("127.0.0.1", settings.listen().getHostString());
            assertEquals(8765, settings.listen().getPort());
            assertFalse(settings.isWritable("/cmd_vel"));
            Access access = new Access(settings, "drone");
            assertFalse(access.mayWrite(null));
            assertThrows(RefusedException.class, () -> access.mayWrite(""));
        }
    }

    @Test
    public void eachBadSettingIsNamedWithItsPlace() throws IOException {
        saveToken("short");
        Map.of(
                        "true", "1:1: 'true' is not [HOST:]PORT",
                        "{listen: 70000}", "1:10: '70000' is not [HOST:]PORT",
                        "{writeable: /a}", "did you mean 'writable'",
                        "{writable: /a}", "'token_file' is missing",
                        "{token_file: token}", "it needs 'writable'",
                        "{writable: /a, token_file: token}", "16 to 256",
                        "{writable: /a, token_file: none}", "no such file",
                        "{origins: '*'}", "is not an origin",
                        "{origins: 'null'}", "is not an origin",
                        "{hosts: 'a:80'}", "with no port")
                .forEach((yaml, expected) -> {
                    String message = assertThrows(yaml, RefusedException.class, () -> read(yaml))
                            .getMessage();
                    assertTrue(message, message.contains(expected));
                });
    }

    @Test
    public void aTokenFileReadsAsEditorsSaveIt() throws IOException {
        saveToken("\uFEFF" + TOKEN + " \r\n\r\n");
        WebSettings settings = read("{writable: ['/fmu/in/*'], token_file: token}");
        Access access = new Access(settings, "drone");
        assertTrue(access.mayWrite(TOKEN));
        assertFalse(access.mayWrite(null));
        assertThrows(RefusedException.class, () -> access.mayWrite(TOKEN + "0"));
        assertFalse(settings.toString().contains(TOKEN));
    }

    @Test
    public void onlyAddressesAndThisHostsNamesPass() throws IOException {
        Access access = new Access(read("{hosts: Drone.Example.org}"), "Drone");
        List.of(
                        "127.0.0.1:8765",
                        "[::1]:8765",
                        "192.0.2.1",
                        "LOCALHOST:9",
                        "drone:8765",
                        "drone.local",
                        "drone.example.org:1")
                .forEach(access::checkHost);
        for (String foreign :
                List.of("", "example.org:8765", "localhost.example.org", "127.0.0.1.example.org", "drone.example")) {
            assertThrows(foreign, RefusedException.class, () -> access.checkHost(foreign));
        }
    }

    @Test
    public void onlyThePageTheViewersAppsAndListedOriginsPass() throws IOException {
        Access access = new Access(read("{origins: ['HTTPS://Dash.example.org:443/']}"), "drone");
        Stream.of(null, "http://localhost:8765", "https://app.foxglove.dev", "file://", "https://dash.example.org")
                .forEach(origin -> access.checkOrigin(origin, "localhost:8765"));
        for (String foreign : List.of(
                "null",
                "",
                "http://localhost:8080",
                "http://dash.example.org",
                "https://app.foxglove.dev.example.org")) {
            assertThrows(foreign, RefusedException.class, () -> access.checkOrigin(foreign, "localhost:8765"));
        }
    }
}
