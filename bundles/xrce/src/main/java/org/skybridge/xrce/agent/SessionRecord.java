package org.skybridge.xrce.agent;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;
import org.skybridge.xrce.agent.objects.ObjectTable;
import org.skybridge.xrce.entity.CreateRequest;
import org.skybridge.xrce.entity.Entity;
import org.skybridge.xrce.wire.CreateClient;
import org.skybridge.xrce.wire.ReadData;
import org.skybridge.xrce.wire.SessionParameters;
import org.skybridge.xrce.wire.Xrce;

/**
 * All of a session that its device will not say again. docs/formats.md has the format.
 *
 * @param address where the session was opened from
 */
record SessionRecord(
        String name,
        String address,
        CreateClient createClient,
        Map<Integer, ObjectTable.Entry> objects,
        List<ReadData> reads) {
    private static final int FORMAT = 2;

    byte[] toBytes() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            writeNumbers(out, FORMAT);
            writeTexts(out, name, address);
            writeNumbers(out, createClient.key(), createClient.session(), createClient.mtu());
            writeNumbers(out, (int) (createClient.livelinessNs() / Xrce.MILLISECOND_NS), objects.size());
            for (Map.Entry<Integer, ObjectTable.Entry> object : objects.entrySet()) {
                write(out, object.getKey(), object.getValue());
            }
            writeNumbers(out, reads.size());
            for (ReadData read : reads) {
                writeNumbers(out, read.request(), read.stream(), read.maxSamples());
                writeNumbers(out, read.maxSeconds(), read.bytesPerSecond(), read.paceMs());
            }
            out.writeBoolean(createClient.wantsOwnSamples());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** Throws, with the reason, if the bytes are no record. */
    static SessionRecord read(byte[] bytes) throws IOException {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
        int format = in.readInt();
        if (format < 1 || format > FORMAT) {
            throw new IOException(
                    "its record has format " + format + ", and this bundle reads formats up to " + FORMAT);
        }
        String name = in.readUTF();
        String address = in.readUTF();
        int key = in.readInt();
        int session = in.readInt();
        int mtu = in.readInt();
        long livelinessNs = in.readInt() * Xrce.MILLISECOND_NS;
        Map<Integer, ObjectTable.Entry> objects = new LinkedHashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            int object = in.readInt();
            objects.put(object, readEntry(in, Xrce.kindOf(object)));
        }
        List<ReadData> reads = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            reads.add(new ReadData(
                    in.readInt(), in.readInt(), 0, in.readInt(), in.readInt(), in.readInt(), in.readInt()));
        }
        // Format 1 does not say whether the device delivers its own samples, and its session has never had them.
        boolean wantsOwnSamples = format > 1 && in.readBoolean();
        CreateClient createClient = new CreateClient(Xrce.OK, key, session, mtu, livelinessNs, wantsOwnSamples);
        return new SessionRecord(name, address, createClient, objects, reads).checked();
    }

    /** The file's check sum shows that it is as it was written, and not that its writer was right. */
    private SessionRecord checked() throws IOException {
        require("session id", createClient.session(), 1, 0xFF);
        require("MTU", createClient.mtu(), SessionParameters.MIN_MTU, SessionParameters.MAX_MTU);
        require("count of objects", objects.size(), 0, ObjectTable.MAX_OBJECTS);
        for (Map.Entry<Integer, ObjectTable.Entry> object : objects.entrySet()) {
            require("object", object.getKey(), 0, 0xFFFF);
            require("domain", object.getValue().domain(), 0, Topic.MAX_DOMAIN);
        }
        for (ReadData read : reads) {
            require("stream", read.stream(), 0, 0xFF);
            for (int limit : new int[] {read.maxSamples(), read.maxSeconds(), read.bytesPerSecond(), read.paceMs()}) {
                require("limit of a read", limit, 0, 0xFFFF);
            }
        }
        return this;
    }

    private static void require(String what, int value, int least, int most) throws IOException {
        if (value < least || value > most) {
            throw new IOException("its record has " + value + " for its " + what);
        }
    }

    private static void write(DataOutputStream out, int object, ObjectTable.Entry entry) throws IOException {
        writeNumbers(out, object, entry.creation().parent(), entry.participant(), entry.domain());
        Entity entity = entry.creation().entity();
        if (entity instanceof Entity.Participant participant) {
            writeTexts(out, participant.name());
            writeNumbers(out, participant.domain());
            out.writeBoolean(participant.confined());
        } else if (entity instanceof Entity.TopicName topic) {
            writeTexts(out, topic.name(), topic.type());
        } else if (entity instanceof Entity.Endpoint endpoint) {
            Topic topic = Objects.requireNonNull(entry.topic());
            writeNumbers(out, endpoint.topicObject());
            writeTexts(out, endpoint.topicName());
            out.writeBoolean(endpoint.qos().reliable());
            out.writeBoolean(endpoint.qos().durable());
            writeNumbers(out, endpoint.qos().depth());
            writeTexts(out, topic.name(), topic.type());
        } else if (entity instanceof Entity.Service service) {
            writeTexts(out, service.name(), service.requestType(), service.replyType());
            writeTexts(out, service.requestTopic(), service.replyTopic());
        }
    }

    private static ObjectTable.Entry readEntry(DataInputStream in, int kind) throws IOException {
        int parent = in.readInt();
        int participant = in.readInt();
        int domain = in.readInt();
        Entity entity = switch (kind) {
            case Xrce.PARTICIPANT -> new Entity.Participant(in.readUTF(), in.readInt(), in.readBoolean());
            case Xrce.TOPIC -> new Entity.TopicName(in.readUTF(), in.readUTF());
            case Xrce.PUBLISHER, Xrce.SUBSCRIBER -> new Entity.Group();
            case Xrce.WRITER, Xrce.READER ->
                new Entity.Endpoint(
                        in.readInt(), in.readUTF(), new Qos(in.readBoolean(), in.readBoolean(), in.readInt()));
            case Xrce.REQUESTER, Xrce.REPLIER ->
                new Entity.Service(in.readUTF(), in.readUTF(), in.readUTF(), in.readUTF(), in.readUTF());
            default -> throw new IOException("its record has an object of kind " + kind);
        };
        Topic topic = entity instanceof Entity.Endpoint endpoint
                ? new Topic(domain, in.readUTF(), in.readUTF(), endpoint.qos())
                : null;
        return new ObjectTable.Entry(new CreateRequest(entity, parent), participant, domain, topic);
    }

    private static void writeNumbers(DataOutputStream out, int... numbers) throws IOException {
        for (int number : numbers) {
            out.writeInt(number);
        }
    }

    private static void writeTexts(DataOutputStream out, String... texts) throws IOException {
        for (String text : texts) {
            out.writeUTF(text);
        }
    }
}
