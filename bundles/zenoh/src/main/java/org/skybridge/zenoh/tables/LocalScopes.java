package org.skybridge.zenoh.tables;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Buffers;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Message;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.session.SessionQuota;
import org.skybridge.zenoh.session.SessionSender;

/**
 * The numbers that the gateway has given to keys in what it sends to one session, since a ROS key would cost over 100
 * bytes a sample. A number is never withdrawn, because queued samples may use it. Past the bound, keys are sent in
 * full.
 */
public final class LocalScopes {
    private static final int PICO_BYTES = 8 << 10;
    private static final int OTHER_BYTES = 512 << 10;
    private static final int BYTES_PER_SCOPE = 48;

    private final Message message;
    private final SessionSender sender;
    private final Buffers memory;
    private final Map<KeyExpr, Integer> ids = new HashMap<>();
    private final List<Scope> scopes = new ArrayList<>();
    private int bytesLeft;

    LocalScopes(Message message, SessionSender sender, Buffers memory, boolean isPico) {
        this.memory = memory;
        this.message = message;
        this.sender = sender;
        this.bytesLeft = isPico ? PICO_BYTES : OTHER_BYTES;
    }

    /**
     * Returns the key's number, and declares the number to the session if it is new. Returns 0 if the key gets none.
     */
    public int idOf(KeyExpr key) {
        Integer known = ids.get(key);
        if (known != null) {
            return known;
        }
        int cost = BYTES_PER_SCOPE + key.bytes().length;
        if (cost > bytesLeft || key.isWild() || !memory.charge(SessionQuota.cost(key.text()))) {
            return 0;
        }
        bytesLeft -= cost;
        scopes.add(new Scope(key.text()));
        int id = scopes.size();
        ids.put(key, id);
        WireWriter head = message.start().u8(Zenoh.DECLARE);
        head.u8(Zenoh.DECLARE_KEY | Zenoh.SUFFIX).varint(id).key(key);
        sender.sendControl();
        return id;
    }

    public @Nullable Scope find(int id) {
        return id <= scopes.size() ? scopes.get(id - 1) : null;
    }
}
