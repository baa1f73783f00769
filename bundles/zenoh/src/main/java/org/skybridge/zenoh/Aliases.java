package org.skybridge.zenoh;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Buffers;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Message;
import org.skybridge.zenoh.codec.Wire;

/**
 * The numbers that stand for keys in what one session is sent; a ROS key would cost over 100 bytes a sample. They are
 * never withdrawn, since queued samples may use them. Past the bound, keys go in full.
 */
final class Aliases {
    private static final int EMBEDDED_BYTES = 8 << 10;
    private static final int OTHER_BYTES = 512 << 10;
    private static final int BYTES_PER_ALIAS = 48;

    private final Message message;
    private final Outbox outbox;
    private final Buffers memory;
    private final Map<KeyExpr, Integer> ids = new HashMap<>();
    private final List<Scope> scopes = new ArrayList<>();
    private int bytesLeft;

    Aliases(Message message, Outbox outbox, Buffers memory, boolean embedded) {
        this.memory = memory;
        this.message = message;
        this.outbox = outbox;
        this.bytesLeft = embedded ? EMBEDDED_BYTES : OTHER_BYTES;
    }

    /** The key's number, declared now if need be; 0 if it has none. */
    int of(KeyExpr key) {
        Integer known = ids.get(key);
        if (known != null) {
            return known;
        }
        int cost = BYTES_PER_ALIAS + key.bytes().length;
        if (cost > bytesLeft || key.isWild() || !memory.charge(Quota.cost(key.text()))) {
            return 0;
        }
        bytesLeft -= cost;
        scopes.add(new Scope(key.text()));
        int id = scopes.size();
        ids.put(key, id);
        message.start()
                .u8(Wire.DECLARE)
                .u8(Wire.DECLARE_KEY | Wire.SUFFIX)
                .varint(id)
                .key(key);
        outbox.sendControl(message);
        return id;
    }

    @Nullable
    Scope find(int id) {
        return id <= scopes.size() ? scopes.get(id - 1) : null;
    }
}
