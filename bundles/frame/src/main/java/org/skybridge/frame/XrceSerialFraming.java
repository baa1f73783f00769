package org.skybridge.frame;

import org.osgi.service.component.annotations.Component;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.api.wire.Framing;

/** XRCE over a serial line. */
@Component
public final class XrceSerialFraming implements Framing {
    @Override
    public String name() {
        return XRCE_SERIAL;
    }

    @Override
    public FrameCodec newCodec(boolean dials, FrameHandler handler) {
        return new XrceSerialCodec(dials, handler);
    }
}
