package org.skybridge.types;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.Test;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.types.MessageType;
import org.skybridge.internal.core.Handover;
import org.skybridge.internal.types.Layout;
import org.skybridge.internal.types.Versions;
import org.skybridge.testkit.FakeHandover;
import org.skybridge.testkit.Needs;
import org.skybridge.types.definition.DefinitionText;

/** Actions, IDL, the firmware's tree, and several releases at once. */
public class SourcesTest extends WithFolder {
    @Test
    public void theFirmwaresTreeIsPx4Msgs() throws IOException {
        write("fw/package.xml", "<package><name>px4</name></package>");
        write("fw/msg/SensorCombined.msg", "uint64 timestamp");
        write("fw/msg/versioned/VehicleCommand.msg", "uint64 timestamp");
        write("fw/msg/px4_msgs_old/package.xml", "<package><name>px4_msgs_old</name></package>");
        write("fw/msg/px4_msgs_old/msg/VehicleCommandV0.msg", "uint8 a");
        write("fw/srv/VehicleCommand.srv", "VehicleCommand request\n---");
        for (String path : List.of("fw", "fw/msg")) {
            assertEquals(List.of(), load(path));
            assertEquals(8, types.find("px4_msgs/srv/VehicleCommand_Request").fixedSize());
            assertNull(types.find("px4_msgs/msg/VehicleCommandV0"));
        }
    }

    @Test
    public void theRealFirmwareTreeHasTheLayoutsOfItsPx4Msgs() {
        assertEquals(
                List.of(),
                types.load(List.of(Needs.shared("data/px4_msgs/1.17")), Map.of("fc", List.of(Needs.peer("src/px4")))));
        for (MessageType type : types.all()) {
            if (type.name().startsWith(Versions.PX4)) {
                assertEquals(
                        type.hash(),
                        types.library().ofLink("fc", type.name()).get(0).hash());
            }
        }
    }

    @Test
    public void whatIsLeftOutIsNamed() throws IOException {
        write("ws/p/msg/A.msg", "int8 a");
        write("ws/p/msg/more/A.msg", "int8 b");
        write("ws/p/msg/B.MSG", "int8 a");
        write("ws/p/msg/C.srv", "---");
        write("ws/q/package.xml", "<package><name>q</name></package>");
        write("ws/q/interfaces/D.msg", "int8 a");
        write("ws/Loose.msg", "int8 a");
        write("ws/z/2/3/4/5/6/7/8/9/msg/E.msg", "int8 a");
        assertEquals(
                List.of(
                        "ws/Loose.msg:1: left out with those beside it, since it is in no package's msg, srv or action folder",
                        "ws/p/msg/more/A.msg:1: left out, since ws/p/msg/A.msg has the same name",
                        "ws: not searched below 8 folders, as in ws/z/2/3/4/5/6/7/8"),
                load("ws"));
        assertTrue(Stream.of("p/msg/B", "p/srv/C", "q/msg/D").allMatch(name -> types.find(name) != null));
    }

    @Test
    public void anActionHasItsServicesAndItsFeedback() throws IOException {
        write("p/action/Go.action", "int32 order\n---\nint16 total\n---\nint8 done");
        assertEquals(List.of(), load("p"));
        Map<String, Integer> sizes = Map.of(
                "SendGoal_Request",
                20,
                "SendGoal_Response",
                12,
                "GetResult_Request",
                16,
                "GetResult_Response",
                4,
                "FeedbackMessage",
                17);
        sizes.forEach((part, size) -> {
            Layout type = types.find("p/action/Go_" + part);
            assertEquals(part, size.intValue(), type.fixedSize());
            assertEquals(
                    size.intValue(), types.parse(type.name(), type.definition()).fixedSize());
        });
        write("p/action/Go.action", "int32 order\n---\n");
        assertEquals(List.of("p/action/Go.action:2: a line '---' must part goal, result and feedback"), load("p"));
    }

    /** The hash is the one in rmw_zenoh's key of that service on Jazzy. */
    @Test
    public void anActionsServiceHasThePublishedHash() throws IOException {
        write(
                "example_interfaces/action/Fibonacci.action",
                "int32 order\n---\nint32[] sequence\n---\nint32[] sequence");
        assertEquals(List.of(), load("example_interfaces"));
        assertEquals(
                "RIHS01_d1a57fb2a4afe8c21e34fb10db206f16ce6729b28531141472df92277c55b557",
                types.find("example_interfaces/action/Fibonacci_SendGoal").hash());
    }

    @Test
    public void idlGivesTheSameTypeAsMsg() throws IOException {
        write("a/p/msg/T.msg", """
                int16 LOW = -3
                float64[2] pair [1.5, 2.0] # [m/s]
                string<=8 name "ab"
                uint64[<=3] few
                std_msgs/Header[] headers
                bool on true
                """);
        write("b/p/msg/T.idl", """
                #include "std_msgs/msg/Header.idl"
                /* Two
                   lines */
                module p { module msg {
                  typedef double double__2[2];
                  module T_Constants { const short LOW = -3; };
                  @verbatim (language="comment", text="a \\"};\\"" "\\n" "b")
                  struct T {
                    @default (value="(1.5, 2.0)") @unit (value="m/s") double__2 pair;
                    @key @default (value="ab") string<8> name;
                    sequence<unsigned long long, 3> few; // };
                    sequence<std_msgs::msg::Header> headers;
                    @default (value=TRUE) boolean on;
                  };
                }; };
                """);
        assertEquals(List.of(), load("a"));
        Layout msg = types.find("p/msg/T");
        assertEquals(List.of(), load("b"));
        Layout idl = types.find("p/msg/T");
        for (Layout other : List.of(idl, types.parse("p/T", idl.definition()))) {
            assertEquals(msg.hash(), other.hash());
            assertEquals(msg.constants(), other.constants());
            assertArrayEquals(msg.encode(Map.of()), other.encode(Map.of()));
        }
        assertEquals(
                List.of("m/s", "m/s"),
                Stream.of(msg, idl).map(type -> type.fields().get(0).unit()).toList());
    }

    @Test
    public void badIdlNamesItsLineWhereverItIsCut() {
        String text =
                "module p { module msg {\n@default (value=\"a\") struct T {\nsequence<long, 2> a[2]; wchar b;\n}; };\n};";
        for (int end = 0; end <= text.length(); end++) {
            List<String> problems =
                    new Catalog(List.of(new DefinitionText("p/msg/T", "T.idl", text.substring(0, end)))).problems();
            assertTrue(
                    problems.toString(), problems.size() == 1 && problems.get(0).matches("T.idl:[123]: .*"));
        }
    }

    @Test
    public void eachIdlFileOfARealInstallHasTheHashOfItsMsgFile() throws IOException {
        Path share = Needs.peer("humble/share");
        assertEquals(List.of(), types.load(List.of(share.getParent())));
        List<DefinitionText> texts = new ArrayList<>();
        try (Stream<Path> files = Files.walk(share, 3)) {
            for (Path file : files.filter(path -> path.toString().matches(".*/(msg|srv|action)/\\w+\\.idl"))
                    .toList()) {
                texts.add(new DefinitionText(
                        share.relativize(file).toString().replace(".idl", ""),
                        file.toString(),
                        Files.readString(file)));
            }
        }
        Catalog catalog = new Catalog(texts);
        assertEquals(List.of(), catalog.problems());
        assertTrue(texts.size() > 40);
        catalog.types()
                .forEach((name, type) -> assertEquals(name, types.find(name).hash(), type.hash()));
    }

    @Test
    public void aNodesSamplesHaveTheLayoutThatVersionSizeAndDeviceLeave() throws IOException {
        String type = "px4_msgs/msg/T";
        write("nodes/px4_msgs/msg/T.msg", "int32 a");
        write("one/px4_msgs/msg/T.msg", "uint32 MESSAGE_VERSION = 1\nint32 b");
        write("two/px4_msgs/msg/T.msg", "uint32 MESSAGE_VERSION = 1\nint32 c");
        types.load(List.of(at("nodes")), Map.of("fc", List.of(at("one"), at("two"))));
        Handover handover = new FakeHandover();
        types.leave(handover);
        TypeLibrary next = new TypeLibrary("", handover);
        TopicId bare = new TopicId("fc", "a", 0, "/fmu/out/t", 0);
        TopicId versioned = new TopicId("fc", "a", 0, "/fmu/out/t_v1", 0);

        assertSame(next.find(type), next.layoutOf(bare, type, 4));
        assertNull(next.layoutOf(bare, type, 8));
        assertNull(next.layoutOf(new TopicId("ros", "", 0, versioned.name(), 0), type, 4));
        assertNull("two layouts fit", next.layoutOf(versioned, type, 4));
        next.identify(versioned, next.library().ofLink("fc", type).get(1).hash());
        assertEquals("c", next.layoutOf(versioned, type, 4).fields().get(0).name());
        next.identify(bare, "");
        assertNull(next.layoutOf(bare, type, 4));
    }
}
