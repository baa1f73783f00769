package org.skybridge.translate;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.types.Layout;
import org.skybridge.internal.types.Library;
import org.skybridge.internal.yaml.ConfigSource;
import org.skybridge.internal.yaml.FileSnapshot;
import org.skybridge.translate.compile.Translation;
import org.skybridge.translate.compile.TranslationTable;
import org.skybridge.translate.rule.RuleSet;
import org.skybridge.types.TypeLibrary;

/** What converts by itself, what takes a rule, and what a bad rule says. */
public class RulesTest {
    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    private static Translation translate(String before, String after, String rules, boolean command) {
        TypeLibrary types = new TypeLibrary("");
        Layout from = types.parse("p/T", before.replace(';', '\n'));
        Layout to = types.parse("p/T", after.replace(';', '\n'));
        Library library = new Library(List.of(Map.of(to.name(), to), Map.of(from.name(), from)), Map.of());
        RuleSet own = RuleSet.read(
                new ConfigSource.Text(
                        "rules.yaml", "p/T:\n  " + (rules.isEmpty() ? "[]" : "- " + rules.replace("; ", "\n  - "))),
                new FileSnapshot());
        return new TranslationTable(library, own).get(from, to, command);
    }

    private static List<String> problems(String before, String after, boolean command) {
        return translate(before, after, "", command).problems();
    }

    @Test
    public void nothingIsGuessed() {
        assertEquals(List.of(), problems("int8 a;int8 b", "int8 a", false));
        assertEquals(List.of("b would be lost"), problems("int8 a;int8 b", "int8 a", true));
        assertEquals(List.of("b has no source"), problems("int8 a", "int8 a;int8 b", false));
        assertEquals(List.of(), problems("int8 a", "int8 a;int8 b 3", false));
        assertEquals(List.of("b has no source"), problems("int8 a", "int8 a;int8 b 3", true));
        assertEquals(List.of("a is float64, not int32"), problems("int32 a", "float64 a", false));
        assertEquals(List.of("a is float32, not float64"), problems("float64 a", "float32 a", false));
        assertEquals(List.of("a is int8[1], not int8"), problems("int8 a", "int8[1] a", false));
        assertEquals(List.of("a has 3 elements, not 2"), problems("int8[2] a", "int8[3] a", false));
        assertEquals(List.of("a has 2 elements, not 3"), problems("int8[3] a", "int8[2] a", true));
        assertEquals(List.of("a is in m, not cm"), problems("int8 a # [cm] high", "int8 a # height [m]", false));
        assertEquals(
                List.of("a meaning may have changed: ON is 2, not 1"),
                problems("int8 ON=1;int8 a", "int8 ON=2;int8 a", false));
        assertEquals(
                List.of("a meaning may have changed: 1 is OFF, not ON"),
                problems("int8 ON=1;int8 a", "int8 OFF=1;int8 a", false));
        assertTrue(translate("int8 a", "int8 NEW=1;uint32 MESSAGE_VERSION=2;int8 a # [m]", "", true)
                .isUnchanged());
    }

    @Test
    public void aChangedUnitScalesBothWays() {
        String rule = "{field: a, scale: 0.01, from: 'a [cm]', to: 'a [m]'}";
        assertEquals(
                Map.of("a", 2.5f),
                Samples.convert(translate("float32 a # [cm]", "float32 a # [m]", rule, true), Map.of("a", 250)));
        assertEquals(
                Map.of("a", 250f),
                Samples.convert(translate("float32 a # [m]", "float32 a # [cm]", rule, true), Map.of("a", 2.5)));
    }

    @Test
    public void aValueThatDoesNotFitRefusesItsSampleByName() {
        Translation narrow = translate(
                "float64 x;string s;int8[] l", "int8 y;string<=2 s;int8[<=1] l", "{field: y, rename: x}", true);
        assertEquals(
                Map.of("y", 2L, "s", "ab", "l", List.of(1L)),
                Samples.convert(narrow, Map.of("x", 1.6, "s", "ab", "l", List.of(1))));
        Map.of(
                        Map.of("x", "nan"),
                        "int8 y",
                        Map.of("x", 128),
                        "int8 y",
                        Map.of("s", "abc"),
                        "string<=2 s",
                        Map.of("l", List.of(1, 2)),
                        "int8[<=1] l")
                .forEach((value, field) -> {
                    assertNull(Samples.convert(narrow, value));
                    assertTrue(
                            narrow.converter().refusal(),
                            narrow.converter().refusal().endsWith(field));
                });
    }

    @Test
    public void aDefaultCanFillAnyKindOfField() {
        Translation filled = translate(
                "int8 a",
                "string s;int8 a;wstring w;int16[] l [1, 2];geometry_msgs/Quaternion[1] q",
                "{field: [s, w], default: é}; {field: [l, q], default: empty}",
                true);
        assertEquals(
                Map.of(
                        "s",
                        "é",
                        "a",
                        1L,
                        "w",
                        "é",
                        "l",
                        List.of(1L, 2L),
                        "q",
                        List.of(Map.of("x", 0.0, "y", 0.0, "z", 0.0, "w", 1.0))),
                Samples.convert(filled, Map.of("a", 1)));
    }

    @Test
    public void aBadRuleNamesItsLine() {
        """
        {field: b, defualt: 1} | did you mean 'default'
        {field: b, default: 300} | does not fit int8
        {field: bb, default: 1} | unknown name 'bb'
        {field: b, copy: aa} | unknown name 'aa'
        {field: b, default: 1, from: NOPE} | unknown name 'NOPE'
        {field: b} | say what to do
        {default: 1} | 'field' is missing
        {field: b, default: 1, copy: a} | either 'copy' or 'default'
        {field: b, default: 1, scale: 2} | goes with 'copy'
        {field: a, scale: 2} | which way
        {field: b, copy: a, scale: 0} | is no scale
        {field: b, copy: a, bits: {9: 1}} | names a bit
        {field: b, copy: a, values: {1: many}} | does not fit
        {field: b, copy: a, only_if: a} | takes a bool
        {field: a, refuse_if: nan} | does not fit
        {field: a, drop: false} | write 'drop: true'
        {field: a.b, default: 1} | under its own type
        {replaces: p/Old, topic: t} | unknown type 'p/msg/Old'
        {field: px4_ros2_api_version, default: 2} | never converted
        """.lines().map(line -> line.split(" \\| ", 2)).forEach(parts -> {
            String message = assertThrows(
                            parts[0],
                            RefusedException.class,
                            () -> translate("int8 a", "int8 a;int8 b", parts[0], true))
                    .getMessage();
            assertTrue(message, message.startsWith("rules.yaml:2:") && message.contains(parts[1]));
        });
    }

    private String write(String file, String text) throws IOException {
        Path path = folder.getRoot().toPath().resolve(file);
        Files.createDirectories(path.getParent());
        return Files.writeString(path, text).toString();
    }

    @Test
    public void theDiffFailsWhileACommandDoesNotConvert() throws IOException {
        write("a/p/msg/Go.msg", "int8 speed");
        write("b/p/msg/Go.msg", "int16 speed\nbool brake");
        write("a/p/msg/Same.msg", "int8 a");
        write("b/p/msg/Same.msg", "int8 a # only a comment");
        write("b/p/msg/New.msg", "");
        String rules = write(
                "rules.yaml",
                "\uFEFFp/msg/Go:\r\n- {field: brake, default: FALSE}\r\n- {field: brake, drop: True, refuse_if: true}\r\n");
        String a = folder.getRoot() + "/a";
        String b = folder.getRoot() + "/b";
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        PrintStream out = new PrintStream(text, true, StandardCharsets.UTF_8);
        DiffProgram diff = new DiffProgram(new TypeLibrary(""));

        assertEquals(1, diff.run(List.of(a, b), out, out));
        assertEquals("""
                p/msg/Go (command)
                  B: with brake
                  B: speed is int16, not int8
                  A to B: refused: brake has no source
                  B to A: converts only as a report: brake would be lost

                Only in B: p/msg/New
                1 type of 2 in both differs. Commands that do not convert: p/msg/Go
                """, text.toString(StandardCharsets.UTF_8));
        assertEquals(0, diff.run(List.of("--translate", rules, a, b), out, out));
        assertEquals(2, diff.run(List.of(a, b + "/absent"), out, out));
        write("b/p/msg/Same.msg", "?");
        assertEquals(2, diff.run(List.of("--translate", rules, a, b), out, out));
    }
}
