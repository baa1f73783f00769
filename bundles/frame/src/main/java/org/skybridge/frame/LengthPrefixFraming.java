package org.skybridge.frame;

import org.osgi.service.component.annotations.Component;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.api.wire.Framing;

/** XRCE and Zenoh over TCP. */
@Component
public final class LengthPrefixFraming implements Framing {
    @Override
    public String name() {
        return LENGTH_PREFIX;
    }

    @Override
    public FrameCodec newCodec(boolean dials, FrameHandler handler) {
        return new LengthPrefixCodec(handler);
    }
}
