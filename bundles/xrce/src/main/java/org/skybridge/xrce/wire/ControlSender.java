package org.skybridge.xrce.wire;

import java.nio.ByteBuffer;
import org.skybridge.api.link.Peer;

/** Sends the messages that travel on no stream. Each leaves at once and alone, whatever room the wire has. */
public final class ControlSender {
    private static final int PING_REQUEST = (10 << 16) | Xrce.AGENT_OBJECT;
    private static final int DELETE_SESSION_REQUEST = (2 << 16) | Xrce.CLIENT_OBJECT;
    private static final int ASK_ACTIVITY = 2;

    private final CdrWriter out = new CdrWriter(96);
    private final Peer peer;
    private final int session;
    private final int key;
    private int id;

    public ControlSender(Peer peer, int session, int key) {
        this.peer = peer;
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
        begin(Xrce.INFO).octets4(request).u8(Xrce.OK).present(hasSession);
        CreateClient.writeProduct(out.present(true).u8(Xrce.AGENT)).present(false);
        int available = 1;
        int locators = 0;
        out.present(true).u8(Xrce.AGENT).u16(available).i32(locators);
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
        peer.send(out.buffer().flip());
    }
}
