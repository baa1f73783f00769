package org.skybridge.xrce.agent;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.skybridge.xrce.agent.ScriptedDevice.TOPIC;
import static org.skybridge.xrce.agent.ScriptedDevice.endpoint;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.api.RefusedException;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;
import org.skybridge.testkit.XrceWire;
import org.skybridge.xrce.client.ClientProtocol;
import org.skybridge.xrce.entity.CreateRefusedException;
import org.skybridge.xrce.entity.Entity;
import org.skybridge.xrce.entity.Profiles;
import org.skybridge.xrce.wire.Xrce;

public class EntityTest {
    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    private final AgentRig rig = new AgentRig();
    private final ScriptedDevice device = rig.readyDevice("a:1");

    @Test
    public void reuseAndReplaceDecideWhatASecondCreateDoes() {
        String other = TOPIC.replace("rt/a", "rt/b");
        assertEquals(0x82, device.create(0x12, 0, TOPIC, 0x11));
        assertEquals(0x01, device.create(0x12, 2, TOPIC.replace("<topic>", " <topic>"), 0x11));
        assertEquals(0x81, device.create(0x12, 2, other, 0x11));
        assertEquals(0x01, device.create(0x12, 6, TOPIC, 0x11));
        assertEquals(0x00, device.create(0x12, 6, other, 0x11));
        assertEquals(0x84, device.create(0x22, 4, TOPIC, 0x21));
        assertEquals(0x80, device.create(0x22, 4, other.replace("T_", "U_"), 0x11));
    }

    @Test
    public void aReaderOpensAtReadDataAndEndsWithItsObject() {
        assertEquals(List.of(), rig.last().readers);
        device.read(1);
        assertEquals(
                new Topic(0, "/a", "p/msg/T", new Qos(false, false, 10)),
                rig.last().readers.get(0).topic());
        assertEquals(0x80, device.create(0x16, 4, "<dds>", 0x14));
        assertEquals("a refused replacement leaves no old read", List.of(), rig.last().readers);
        assertEquals(0, device.delete(0x15));
        assertTrue(rig.last().writers.get(0).closed);
        assertEquals(0x84, device.delete(0x15));
    }

    @Test
    public void qosComesFromXml() {
        String qos = "<reliability><kind>BEST_EFFORT_RELIABILITY_QOS</kind></reliability>"
                + "<durability><kind>volatile</kind></durability>";
        device.create(0x25, 4, endpoint("data_writer", "<historyQos><depth>7</depth></historyQos>", qos), 0x13);
        assertEquals(new Qos(true, true, 1), rig.last().writers.get(0).topic.qos());
        assertEquals(new Qos(false, false, 7), rig.last().writers.get(1).topic.qos());
    }

    @Test
    public void xmlWithEntitiesOrDeepNestingIsRefusedAndNamed() throws IOException {
        String entity = "<!DOCTYPE d [<!ENTITY e SYSTEM '" + folder.newFile().toURI() + "'>]>";
        assertEquals(0x80, device.create(0x22, 4, entity + TOPIC.replace("rt/a", "&e;"), 0x11));
        assertEquals(0x80, device.create(0x22, 4, TOPIC.replace("rt/a", "&e;"), 0x11));
        assertEquals(0x80, device.create(0x22, 4, "<a>".repeat(9000), 0x11));
        assertEquals(List.of("entity_refused"), rig.link.health.codes());
    }

    @Test
    public void aReplyFromAServiceThatReadsNoRequestsIsCounted() {
        String xml = "<dds><replier profile_name=\"p\"service_name=\"s\"request_type=\"q\"reply_type=\"r\"/></dds>";
        assertEquals(0, device.create(0x18, 4, xml, 0x11));
        device.reliably(XrceWire.submessage(7, 1, XrceWire.request(0x18), new byte[32]));
        assertEquals(Map.of("unknown_object", 1L), rig.link.health.dropped());
    }

    @Test
    public void aLocalhostParticipantRaisesAFinding() {
        String xml = "<dds><profiles><transport_descriptors><transport_descriptor><interfaceWhiteList/>"
                + "</transport_descriptor></transport_descriptors></profiles>"
                + "<participant><rtps><userTransports/></rtps></participant></dds>";
        assertEquals(0, device.create(0x21, 4, xml, 0));
        assertEquals(List.of("participant_not_confined"), rig.link.health.codes());
        device.delete(0x21);
        assertEquals(List.of(), rig.link.health.codes());
    }

    @Test
    public void domain255TakesTheOverride() {
        AgentRig overridden = new AgentRig(Map.of(), Map.of("XRCE_DOMAIN_ID_OVERRIDE", "42"));
        ScriptedDevice asking = overridden.device("a:1").hello(1);
        assertEquals(0x80, asking.create(0x11, 4, 1, "px4_participant", 240));
        assertEquals(0, asking.create(0x11, 4, 1, "px4_participant", 255));
        asking.create(0x12, 4, TOPIC, 0x11);
        asking.create(0x13, 4, "", 0x11);
        asking.create(0x15, 4, endpoint("data_writer", "", ""), 0x13);
        assertEquals(42, overridden.last().writers.get(0).topic.domain());
    }

    @Test
    public void aRefsFileIsReadAsPeopleSaveIt() throws IOException, CreateRefusedException {
        String xml = String.join(
                "\r\n",
                "\uFEFF",
                "<?xml version='1.0'?>",
                "<!-- c -->",
                "<Profiles xmlns='x'>",
                "",
                "<topic profile_name='t'>",
                "<name> n </name><dataType>T</dataType></topic></Profiles>",
                "",
                "");
        assertEquals(new Entity.TopicName("n", "T"), profiles(xml).find(Xrce.TOPIC, "t"));
    }

    @Test
    public void badSettingsAreRefusedWithTheirPlace() {
        String kind = """
                <profiles>
                <data_reader profile_name='r'><qos><reliability>
                <kind>RELIABEL</kind></reliability></qos></data_reader></profiles>
                """;
        String message =
                assertThrows(RefusedException.class, () -> profiles(kind)).getMessage();
        assertTrue(message, message.endsWith("line 3: unknown kind 'RELIABEL'; did you mean 'RELIABLE'?"));
        assertTrue(assertThrows(RefusedException.class, () -> profiles("<a>\n</b>"))
                .getMessage()
                .contains("line 2"));
        assertThrows(RefusedException.class, () -> profiles(""));
        assertThrows(RefusedException.class, () -> new Profiles(folder.getRoot() + "/absent"));
        assertThrows(RefusedException.class, () -> new AgentProtocol().checkOption("session_timeout", "0"));
        assertThrows(RefusedException.class, () -> new ClientProtocol().checkOption("key", "0"));
        assertThrows(RefusedException.class, () -> new AgentRig(Map.of(), Map.of("XRCE_DOMAIN_ID_OVERRIDE", "x")));
    }

    private Profiles profiles(String xml) throws IOException {
        return new Profiles(Files.writeString(folder.newFile().toPath(), xml).toString());
    }
}
