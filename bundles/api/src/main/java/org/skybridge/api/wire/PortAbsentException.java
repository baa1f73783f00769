package org.skybridge.api.wire;

import java.io.IOException;

/** A device is unplugged, or nobody answers at an address. It may come. */
public final class PortAbsentException extends IOException {
    private static final long serialVersionUID = 1;

    public PortAbsentException(String message) {
        super(message);
    }
}
