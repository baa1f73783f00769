package org.skybridge.xrce.wire;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import org.skybridge.api.link.Peer;

/** Sends the messages that travel on no stream. Each leaves at once and alone, whatever room the wire has. */
public final class ControlSender {
    private static final int PING_REQUEST = (10 << 16) | Xrce.AGENT_OBJECT;
    private static final int DELETE_SESSION_REQUEST = (2 << 16) | Xrce.CLIENT_OBJECT;
    private static final int ASK_ACTIVITY = 2;
    private static final int IPV4_LOCATOR = 1;
    private static final int IPV6_LOCATOR = 2;
    private static final int MAX_LOCATORS = 4;

    private final CdrWriter out = new CdrWriter(160);
    private final Consumer<ByteBuffer> wire;
    private final int session;
    private final int key;
    private int id;

    public ControlSender(Peer peer, int session, int key) {
        this(peer::send, session, key);
    }

    public ControlSender(Consumer<ByteBuffer> wire, int session, int key) {
        this.wire = wire;
        this.session = session;
        this.key = key;
    }

    public void createClient(SessionParameters parameters) {
        CreateClient.write(begin(Xrce.CREATE_CLIENT), parameters);
        send();
    }

    public void statusAgent(int status) {
        CreateClient.writeProduct(begin(Xrce.STATUS_AGENT).u8(status).u8(0)).present(false);
        send();
    }

    public void deleteSession() {
        begin(Xrce.DELETE).octets4(DELETE_SESSION_REQUEST);
        send();
    }

    public void status(int request, int status) {
        begin(Xrce.STATUS).octets4(request).u8(status).u8(0);
        send();
    }

    public void ping() {
        begin(Xrce.GET_INFO).octets4(PING_REQUEST).i32(ASK_ACTIVITY);
        send();
    }

    /** {@code hasSession} is how a device learns that its agent has restarted. */
    public void info(int request, boolean hasSession) {
        info(request, hasSession, List.of());
    }

    /** The locators say where the agent listens. A client takes the first four. */
    public void info(int request, boolean hasSession, List<InetSocketAddress> locators) {
        begin(Xrce.INFO).octets4(request).u8(Xrce.OK).present(hasSession);
        CreateClient.writeProduct(out.present(true).u8(Xrce.AGENT)).present(false);
        int available = 1;
        int count = Math.min(locators.size(), MAX_LOCATORS);
        out.present(true).u8(Xrce.AGENT).u16(available).i32(count);
        for (int i = 0; i < count; i++) {
            byte[] host = locators.get(i).getAddress().getAddress();
            int port = locators.get(i).getPort();
            out.u8(host.length == 4 ? IPV4_LOCATOR : IPV6_LOCATOR).buffer().put(host);
            if (host.length == 4) {
                out.u16(port);
            } else {
                out.i32(port);
            }
        }
        send();
    }

    /** Answers a ping that the gateway may have missed. Every client's ping has the same request number. */
    public void infoUnasked() {
        info(PING_REQUEST, true);
    }

    public void timestamp(long clientNs) {
        begin(Xrce.TIMESTAMP).time(clientNs);
        send();
    }

    public void timestampReply(long agentNs, long clientNs) {
        begin(Xrce.TIMESTAMP_REPLY).time(agentNs).time(agentNs).time(clientNs);
        send();
    }

    /** Bit i of {@code missing} asks for message {@code first + i}. */
    public void acknack(int stream, int first, int missing) {
        begin(Xrce.ACKNACK).u16(first).octets2(missing).u8(stream);
        send();
    }

    public void heartbeat(int stream, int first, int last) {
        begin(Xrce.HEARTBEAT).u16(first).u16(last).u8(stream);
        send();
    }

    private CdrWriter begin(int id) {
        this.id = id;
        ByteBuffer message = out.clear().buffer();
        Header.write(message, session, Xrce.NO_STREAM, key);
        message.position(Header.size(session) + Xrce.SUBHEADER_BYTES);
        return out;
    }

    private void send() {
        int at = Header.size(session);
        Submessage.writeHeader(out.buffer(), at, id, 0, out.size() - at - Xrce.SUBHEADER_BYTES);
        wire.accept(out.buffer().flip());
    }
}
