package org.skybridge.api.wire;

import java.io.IOException;

/** A device is unplugged, nobody answers at an address, or this host lacks the address to listen on. It may come. */
public final class PortAbsentException extends IOException {
    private static final long serialVersionUID = 1;

    public PortAbsentException(String message) {
        super(message);
    }
}
