package org.skybridge.testkit;

import java.util.ArrayList;
import java.util.List;
import org.skybridge.api.call.Caller;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Service;
import org.skybridge.api.topic.Sample;

/** A client that an engine has opened, and the calls that it made. Answer one through its caller. */
public final class FakeRequests implements Requests {
    /** A copy of one request. */
    public record Call(Sample request, Caller caller) {}

    public final Service service;
    public final List<Call> calls = new ArrayList<>();
    public boolean closed;

    public FakeRequests(Service service) {
        this.service = service;
    }

    @Override
    public void call(Sample request, Caller caller) {
        calls.add(new Call(FakeExchange.keep(request), caller));
    }

    @Override
    public void close() {
        closed = true;
    }
}
