package org.skybridge.types;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.core.Handover;
import org.skybridge.testkit.FakeHandover;
import org.skybridge.types.definition.DefinitionText;
import org.skybridge.types.files.StandardTypes;

public class LoadingTest extends WithFolder {
    @Test
    public void aBadDefinitionCostsOnlyItsDependants() throws IOException {
        write("p/msg/Bad.msg", "# comment\n\nflaot32 x\n");
        write("p/msg/User.msg", "int8 a\nBad[] b\n");
        write("p/msg/Good.msg", "int8 a");
        write("p/srv/Call.srv", "Good a\n---\nq/Absent b");
        assertEquals(
                List.of(
                        "p/msg/Bad.msg:3: unknown type 'flaot32'; did you mean 'float32'?",
                        "p/msg/User.msg:2: it uses p/msg/Bad, whose definition is bad",
                        "p/srv/Call.srv:3: it uses q/msg/Absent, which none of the folders defines"),
                load("p"));
        assertNull(types.find("p/msg/User"));
        assertNull(types.find("p/srv/Call"));
        assertEquals(1, types.find("p/srv/Call_Request").fixedSize());
    }

    @Test
    public void eachBreachOfTheGrammarNamesItsLine() {
        String breaches = """
                int8
                int8 Upper
                int8 a__b
                int8 a_
                int8 first
                int8 lower = 1
                int8 C = 128
                int8[2] C = [1, 2]
                int8[0] a
                int8[<=] a
                int8[99999999999] a
                int8<=3 a
                int8[2] a [1]
                int8[] a 1
                int8[] a [1,,2]
                bool a maybe
                float64 a 1d
                string<=2 a "abc"
                string a "a"b"
                string[] a ["a]
                std_msgs/Header a 1
                T self
                ---
                """;
        breaches.lines().forEach(line -> {
            List<String> problems =
                    new Catalog(List.of(new DefinitionText("p/msg/T", "T.msg", "int8 first\n" + line))).problems();
            assertEquals(line, 1, problems.size());
            assertTrue(problems.get(0), problems.get(0).startsWith("T.msg:2: "));
        });
    }

    @Test
    public void cyclesLongChainsAndHugeTypesAreRefused() {
        List<DefinitionText> sources = new ArrayList<>(List.of(
                new DefinitionText("p/msg/A", "A", "B[] b"),
                new DefinitionText("p/msg/B", "B", "A a"),
                new DefinitionText("p/msg/Big", "Big", "uint8[8000000] a"),
                new DefinitionText("p/msg/Huge", "Huge", "Big[999999999] a"),
                new DefinitionText("p/msg/C5000", "C", "")));
        for (int i = 0; i < 5000; i++) {
            sources.add(new DefinitionText("p/msg/C" + i, "C" + i, "C" + (i + 1) + "[] a\nC" + (i + 1) + "[] b"));
        }
        Catalog catalog = new Catalog(sources);
        assertEquals(
                List.of("B:1: p/msg/A contains itself", "A:1: it uses p/msg/B, whose definition is bad"),
                catalog.problems().subList(0, 2));
        assertTrue(catalog.problems().contains("Huge:1: each sample would have more than 8388608 bytes"));
        assertEquals(
                1 + Catalog.MAX_DEPTH,
                catalog.types().size() - StandardTypes.sources().size());
    }

    @Test
    public void readsFilesAsPeopleSaveThem() throws IOException {
        write("p/msg/T.msg", "\uFEFF  uint8\tMESSAGE_VERSION=2 # x\r\n\r\nint32   a\t5  \r\n");
        write("p/msg/._T.msg", "\0\5");
        write("p/srv/S.srv", "int8 a\r\n--- \r\n");
        assertEquals(List.of(), load("p/msg"));
        assertEquals(2, types.find("p/msg/T").version());
        assertArrayEquals(new byte[] {5, 0, 0, 0}, types.find("p/msg/T").encode(Map.of()));
        assertEquals(1, types.find("p/srv/S_Response").fixedSize());
    }

    @Test
    public void namesPackagesInAWorkspace() throws IOException {
        write("ws/src/Any Name/package.xml", "<package><!-- <name>no</name> --><name>\n mine </name></package>");
        write("ws/src/Any Name/msg/A.msg", "int8 a");
        write("ws/src/group/other_msgs-main/msg/B.msg", "mine/A a");
        write("ws/build/COLCON_IGNORE", "");
        write("ws/build/junk/msg/C.msg", "?");
        write("ws/install/COLCON_IGNORE", "");
        write("ws/install/mine/share/mine/msg/A.msg", "int8 a");
        Files.createSymbolicLink(at("ws/src/loop"), at("ws"));
        assertEquals(List.of(), load("ws/src"));
        assertEquals(List.of(), load("ws", "ws/src"));
        assertEquals(1, types.find("other_msgs/msg/B").fixedSize());
        write("ws/src/Any Name/msg/A.msg", "int16 a");
        assertTrue(load("ws").get(0).startsWith("ws/src/Any Name: left out, since ws/install/mine/share/mine has"));
        write("ws/src/Any Name/package.xml", "<package>\n<name>mine</nam>");
        assertEquals(List.of("ws/src/Any Name/package.xml:2: this is not well-formed XML"), load("ws"));
    }

    @Test
    public void foldersOverlayThePrefixPathWhichOverlaysTheBuiltInTypes() throws IOException {
        write("ros/share/p/msg/T.msg", "int8 a");
        write("ros/share/std_msgs/msg/Bool.msg", "int64 data");
        write("p/msg/T.msg", "int16 a");
        TypeLibrary sourced = new TypeLibrary(at("absent") + "::" + at("ros"));
        assertEquals(List.of(), sourced.load(List.of(at("p"))));
        assertEquals(2, sourced.find("p/msg/T").fixedSize());
        assertEquals(8, sourced.find("std_msgs/msg/Bool").fixedSize());
        assertEquals(List.of(), sourced.load(List.of()));
        assertEquals(1, sourced.find("p/msg/T").fixedSize());
    }

    @Test
    public void aMissingFolderChangesNothingAndAnEmptyOneIsTold() throws IOException {
        write("p/msg/T.msg", "int8 a");
        load("p");
        String message =
                assertThrows(RefusedException.class, () -> load("absent")).getMessage();
        assertTrue(message, message.endsWith("absent: no such file or folder"));
        assertNotNull(types.find("p/msg/T"));
        folder.newFolder("empty");
        assertEquals(List.of("empty: no package with definitions was found in it"), load("empty"));
        assertNull(types.find("p/msg/T"));
    }

    @Test
    public void definitionsOutliveAnUpdateAndTheirFiles() throws IOException {
        write("p/msg/T.msg", "std_msgs/Bool a");
        load("p");
        Files.delete(at("p/msg/T.msg"));
        Handover handover = new FakeHandover();
        types.leave(handover);
        assertEquals(
                "std_msgs/Bool a\n" + "=".repeat(80) + "\nMSG: std_msgs/Bool\nbool data\n",
                new TypeLibrary("", handover).find("p/msg/T").definition());
    }

    @Test
    public void theProgramListsTheFoldersTypesAndFailsOnABadOne() throws IOException {
        write("p/msg/A.msg", "int32 a");
        write("p/msg/B.msg", "std_msgs/Header h");
        load("p");
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        PrintStream out = new PrintStream(text, true, StandardCharsets.UTF_8);
        assertEquals(0, TypesProgram.run(List.of(at("p").toString()), "", out, out));
        assertEquals(
                "p/msg/A\t4\t" + types.find("p/msg/A").hash() + "\np/msg/B\tvariable\t"
                        + types.find("p/msg/B").hash() + "\n",
                text.toString(StandardCharsets.UTF_8));
        write("p/msg/C.msg", "?");
        assertEquals(1, TypesProgram.run(List.of(at("p").toString()), "", out, out));
        assertTrue(text.toString(StandardCharsets.UTF_8).contains("C.msg:1: "));
    }
}
