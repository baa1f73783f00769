package org.skybridge.xrce.entity;

import org.skybridge.api.topic.Qos;
import org.skybridge.xrce.wire.CdrReader;
import org.skybridge.xrce.wire.CdrWriter;
import org.skybridge.xrce.wire.Xrce;

/**
 * CREATE, after its request.
 *
 * <pre>
 * kind u8 | format u8 | length u32 | body | a participant's domain i16, or else the parent object[2]
 * </pre>
 *
 * @param parent for a participant, the domain that it asks for
 */
public record CreateRequest(Entity entity, int parent) {
    private static final int REF = 1;
    private static final int XML = 2;
    private static final int BIN = 3;

    private static final int RELIABLE = 0x01;
    private static final int KEEP_LAST = 0x02;
    private static final int TRANSIENT_LOCAL = 0x08;
    private static final int ANY_DURABILITY = 0x38;

    /** Holds two of the longest names, at three bytes a character. */
    public static final int MAX_WRITTEN_BYTES = 2048;

    public static CreateRequest read(int kind, CdrReader in, Profiles profiles) throws CreateRefusedException {
        int declaredKind = in.u8();
        int format = in.u8();
        if (declaredKind != kind || kind < Xrce.PARTICIPANT || kind > Xrce.REPLIER || format < REF || format > BIN) {
            throw new CreateRefusedException(
                    Xrce.INVALID_DATA, "kind " + declaredKind + " in format " + format + " is not supported");
        }
        CdrReader body = format == BIN ? in.nested() : in;
        String text = format == BIN ? "" : in.string();
        int parent = kind == Xrce.PARTICIPANT ? (short) in.u16() : in.octets2();
        requireWhole(in);
        Entity entity;
        if (kind == Xrce.PUBLISHER || kind == Xrce.SUBSCRIBER) {
            entity = new Entity.Group();
        } else if (format == BIN) {
            entity = readBinary(kind, body);
            requireWhole(body);
        } else {
            entity = format == XML ? profiles.parse(kind, text) : profiles.find(kind, text);
        }
        return new CreateRequest(entity, parent);
    }

    /** Writes it by BIN. */
    public CdrWriter write(int kind, CdrWriter out) {
        CdrWriter body = new CdrWriter(MAX_WRITTEN_BYTES);
        if (entity instanceof Entity.Participant participant) {
            body.present(false).present(true).string(participant.name());
        } else if (entity instanceof Entity.TopicName topic) {
            body.string(topic.name()).present(false).present(true).string(topic.type());
        } else if (entity instanceof Entity.Endpoint endpoint) {
            writeEndpoint(kind, endpoint, body);
        } else {
            body.present(false).present(false);
        }
        out.clear().u8(kind).u8(BIN).nested(body);
        return kind == Xrce.PARTICIPANT ? out.u16(parent) : out.octets2(parent);
    }

    private static Entity readBinary(int kind, CdrReader in) {
        return switch (kind) {
            case Xrce.PARTICIPANT -> {
                in.optionalString();
                yield new Entity.Participant(in.optionalString(), 0, false);
            }
            case Xrce.TOPIC -> {
                String name = in.string();
                String typeReference = in.optionalString();
                String type = in.optionalString();
                yield new Entity.TopicName(name, type.isEmpty() ? typeReference : type);
            }
            case Xrce.WRITER, Xrce.READER ->
                new Entity.Endpoint(
                        in.octets2(), "", in.present() ? readQos(kind, in) : Entity.Endpoint.defaultQos(kind));
            default ->
                new Entity.Service(in.string(), in.string(), in.string(), in.optionalString(), in.optionalString());
        };
    }

    /** No client sets the fields that follow the depth. */
    private static Qos readQos(int kind, CdrReader in) {
        int flags = in.u16();
        int depth = in.present() ? in.u16() : 0;
        return Entity.Endpoint.qos(
                kind,
                (flags & RELIABLE) != 0,
                (flags & ANY_DURABILITY) != 0,
                (flags & KEEP_LAST) != 0 ? depth : Qos.MAX_DEPTH);
    }

    private static void writeEndpoint(int kind, Entity.Endpoint endpoint, CdrWriter body) {
        Qos qos = endpoint.qos();
        int flags = KEEP_LAST | (qos.reliable() ? RELIABLE : 0) | (qos.durable() ? TRANSIENT_LOCAL : 0);
        body.octets2(endpoint.topicObject())
                .present(true)
                .u16(flags)
                .present(true)
                .u16(qos.depth());
        // Deadline, lifespan and user data; then a writer's strength, or a reader's two filters.
        for (int absent = kind == Xrce.WRITER ? 4 : 5; absent > 0; absent--) {
            body.present(false);
        }
    }

    private static void requireWhole(CdrReader in) throws CreateRefusedException {
        if (!in.ok()) {
            throw new CreateRefusedException(Xrce.INVALID_DATA, "its description is cut short");
        }
    }
}
