package org.skybridge.link;

import java.io.IOException;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.Transport;

/** What came of opening, or retuning, a link's first address before the loop switches to it. */
interface Opening {
    /** Nothing was done ahead of time; the link opens the address itself, unless it is open. */
    Opening NONE = berth -> {
        if (berth.wire != null && !berth.wire.address.equals(berth.address)) {
            berth.wire.retuned(berth.address, berth.wire.portBytesPerSecond());
        }
    };

    /** On the loop. */
    void applyTo(Berth berth);

    /** The change is off. Off the loop. */
    default void undo() {}

    static Opening opened(Workshop shop, Port port) {
        return new Opening() {
            @Override
            public void applyTo(Berth berth) {
                if (berth.wire == null) {
                    berth.take(port);
                } else {
                    shop.discard(port);
                }
            }

            @Override
            public void undo() {
                shop.discard(port);
            }
        };
    }

    /** The same port, with other parameters. */
    static Opening retuned(Transport transport, Address from, Address to) throws IOException {
        long bytesPerSecond = transport.retune(to.toOpen());
        return new Opening() {
            @Override
            public void applyTo(Berth berth) {
                if (berth.wire != null) {
                    berth.wire.retuned(to, bytesPerSecond);
                }
            }

            @Override
            public void undo() {
                try {
                    transport.retune(from.toOpen());
                } catch (IOException e) {
                    // The port has gone, and will be opened again with its old parameters.
                }
            }
        };
    }
}
