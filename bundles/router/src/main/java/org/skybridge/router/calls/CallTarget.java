package org.skybridge.router.calls;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.call.Caller;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Server;
import org.skybridge.api.call.Service;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.Expiry;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.core.RouterState;
import org.skybridge.router.rules.RoutedLink;
import org.skybridge.router.vehicles.RoutedDevice;

/** Where calls end: one server, the calls that wait for it, and those that it has taken and not answered. */
final class CallTarget extends CallEnd implements Replies {
    static final int MAX_TAKEN = 1024;
    private static final long MAX_QUEUED_BYTES = 2L * Sample.MAX_BYTES;

    /** Small requests, which commands are, have this much more, so that large ones cannot keep them out. */
    private static final long HEADROOM_BYTES = 4 << 20;

    private static final int SMALL_BYTES = 4096;
    private static final long MAX_AGE_NS = 60_000_000_000L;
    private static final long RETRY_NS = 5_000_000;
    private static final long LONGEST_BUSY_NS = 5_000_000_000L;

    private static final class Call {
        final long id;
        final CallRoute route;
        final Caller caller;

        /** While it is queued, when it is too old; once it is taken, when its reply is given up. */
        long deadlineNs;

        /** Until then it counts against what the server can hold. */
        long busyUntilNs;

        Call(long id, CallRoute route, Caller caller, long deadlineNs) {
            this.id = id;
            this.route = route;
            this.caller = caller;
            this.deadlineNs = deadlineNs;
        }
    }

    private record Queued(Call call, Sample request) {}

    /** On a network: whether a server is there. */
    boolean reported;

    /** When a device opened it; 0 on a network. */
    long sinceNs;

    /** On a network: has the router's client join it, so that the replies to adopted calls arrive. */
    Runnable join = () -> {};

    private final Loop loop;
    private final int atOnce;
    private final Server server;

    private final Task task;
    private final ArrayDeque<Queued> queue = new ArrayDeque<>();
    private final Map<Long, Call> taken = new LinkedHashMap<>();
    private final List<Call> busy = new ArrayList<>();
    private boolean offering;

    CallTarget(
            CallResolver calls,
            RoutedLink link,
            @Nullable RoutedDevice device,
            Service service,
            int atOnce,
            Server server) {
        super(calls, link, device, service);
        this.loop = calls.loop;
        this.atOnce = Math.max(1, Math.min(atOnce, MAX_TAKEN));
        this.server = server;

        task = loop.task("calls", this::expire);
    }

    void take(CallRoute route, Sample request, Caller caller) {
        long receivedNs = request.receivedNs() == 0 ? loop.nowNs() : request.receivedNs();
        long maxAgeNs = Math.min(route.rule.limits().maxAgeNs(), MAX_AGE_NS);
        long maxBytes = MAX_QUEUED_BYTES + (request.length() <= SMALL_BYTES ? HEADROOM_BYTES : 0);
        Call call = new Call(++calls.lastId, route, caller, Expiry.of(receivedNs, maxAgeNs));
        if (receivedNs < sinceNs) {
            fail(call, DropReason.BEFORE_SUBSCRIPTION);
        } else if (route.queued >= route.depth() || calls.queuedBytes + request.length() > maxBytes) {
            fail(call, DropReason.QUEUE_FULL);
        } else {
            Sample copy = new Sample()
                    .copy(request.buffer(), request.offset(), request.length())
                    .stamp(request.encoding(), request.origin(), request.sequence(), receivedNs);
            queue.add(hold(new Queued(call, copy)));
            offerQueued();
        }
    }

    @Override
    public void reply(long id, Sample reply) {
        Call call = taken.remove(id);
        if (call == null) {
            link.health.drops("late_reply").increment();
            return;
        }
        busy.remove(call);
        showObservers(true, reply);
        Sample converted = call.route.convertReply(reply);
        if (converted == null) {
            fail(call, DropReason.NOT_CONVERTED);
        } else {
            call.caller.onReply(converted);
        }
        if (!queue.isEmpty()) {
            // Not from within the server's own work.
            task.soon();
        }
    }

    /** On the timer, so that no call pays for a walk through the others. */
    private void expire() {
        long nowNs = loop.nowNs();
        endQueued(call -> nowNs >= call.deadlineNs, DropReason.TOO_OLD);
        while (!taken.isEmpty() && nowNs >= oldestTaken().deadlineNs) {
            abandon(oldestTaken(), DropReason.UNANSWERED);
        }
        releaseOverdueSlots(nowNs);
        offerQueued();
    }

    private void offerQueued() {
        if (offering) {
            task.soon();
            return;
        }
        long nowNs = loop.nowNs();
        offering = true;
        try {
            boolean room = true;
            while (room && !queue.isEmpty() && !isRefused() && (busy.size() < atOnce || releaseOverdueSlots(nowNs))) {
                room = offerFirst(nowNs);
            }
        } finally {
            offering = false;
            if (!closed && !queue.isEmpty()) {
                task.by(nowNs + RETRY_NS);
            } else if (!closed && !taken.isEmpty()) {
                task.by(oldestTaken().deadlineNs);
            }
        }
    }

    /**
     * Stops counting overdue calls against the server's limit, so that one lost reply does not block later calls.
     *
     * @return true if at least one slot was freed
     */
    private boolean releaseOverdueSlots(long nowNs) {
        return busy.removeIf(call -> nowNs >= call.busyUntilNs);
    }

    /** The call is taken before it is offered, since the server may answer at once. */
    private boolean offerFirst(long nowNs) {
        Queued first = queue.remove();
        Call call = first.call();
        long expiresNs = call.deadlineNs;
        release(first);
        if (nowNs >= expiresNs) {
            fail(call, DropReason.TOO_OLD);
            return true;
        }
        Sample request = call.route.convertRequest(first.request());
        if (request == null) {
            fail(call, DropReason.NOT_CONVERTED);
            return true;
        }
        call.deadlineNs = nowNs + service.replyTimeoutNs();
        markTaken(call, nowNs);
        boolean hasRoom = request != Transform.Converter.LATER && offer(call, request, expiresNs);
        if (!hasRoom && taken.remove(call.id) != null) {
            busy.remove(call);
            call.deadlineNs = expiresNs;
            queue.addFirst(hold(first));
            return false;
        }
        call.route.forwarded++;
        showObservers(false, request);
        if (taken.size() > MAX_TAKEN) {
            abandon(oldestTaken(), DropReason.UNANSWERED);
        }
        return true;
    }

    boolean leadsToDevice() {
        return device != null || link.isCommand(service.name(), calls.table.commands());
    }

    private void showObservers(boolean isReply, Sample message) {
        if (!calls.observers.isEmpty() && leadsToDevice()) {
            calls.observers.forEach(observer -> observer.onCall(
                    link.name(), device == null ? "" : device.name, service, isReply, message, loop.nowNs()));
        }
    }

    /** It is busy for half of max_age, so that a request which waits behind an unanswered one still gets through. */
    private void markTaken(Call call, long nowNs) {
        call.busyUntilNs = nowNs + Math.min(call.route.rule.limits().maxAgeNs() / 2, LONGEST_BUSY_NS);
        taken.put(call.id, call);
        busy.add(call);
    }

    /** Removes a route's calls without ending them. */
    List<RouterState.Call> handOver(CallRoute route) {
        List<RouterState.Call> left = new ArrayList<>();
        for (Call call : takenOf(route)) {
            taken.remove(call.id);
            left.add(new RouterState.Call(link.name(), call.id, call.caller, call.deadlineNs, null));
        }
        for (Queued queued : List.copyOf(queue)) {
            Call call = queued.call();
            if (call.route.equals(route) && queue.remove(queued)) {
                left.add(new RouterState.Call(link.name(), call.id, call.caller, call.deadlineNs, queued.request()));
            }
        }
        return left;
    }

    void adopt(CallRoute route, List<RouterState.Call> inherited) {
        join.run();
        for (RouterState.Call left : inherited) {
            Call call = new Call(left.id(), route, left.caller(), left.deadlineNs());
            Sample request = left.request();
            if (request == null) {
                markTaken(call, loop.nowNs());
            } else {
                queue.add(hold(new Queued(call, request)));
            }
        }
        task.soon();
    }

    private boolean offer(Call call, Sample request, long expiresNs) {
        if (device != null) {
            device.liveness.onSent();
        }
        try {
            return server.offer(call.id, request, expiresNs);
        } catch (RuntimeException | Error fault) {
            abandon(call, DropReason.SINK_FAULT);
            throw fault;
        }
    }

    private Call oldestTaken() {
        return taken.values().iterator().next();
    }

    void endCallsOf(CallRoute route) {
        endQueued(call -> call.route.equals(route), DropReason.ROUTE_CLOSED);
        // The gateway's own caller closes its client when it stops waiting. The server has had the request.
        boolean gaveUp = route.client.closed && route.client.link.isLocal();
        takenOf(route).forEach(call -> abandon(call, gaveUp ? DropReason.UNANSWERED : DropReason.ROUTE_CLOSED));
    }

    private List<Call> takenOf(CallRoute route) {
        return taken.values().stream().filter(call -> call.route.equals(route)).toList();
    }

    private void endQueued(Predicate<Call> over, DropReason loss) {
        for (Queued queued : queue.stream().filter(q -> over.test(q.call())).toList()) {
            if (queue.remove(queued)) {
                release(queued);
                fail(queued.call(), loss);
            }
        }
    }

    /** Counts a request that is about to join the queue. */
    private Queued hold(Queued queued) {
        queued.call().route.queued++;
        calls.queuedBytes += queued.request().length();
        return queued;
    }

    private void release(Queued queued) {
        queued.call().route.queued--;
        calls.queuedBytes -= queued.request().length();
    }

    /** The server may still be at work on it, so it stays busy. */
    private void abandon(Call call, DropReason loss) {
        if (taken.remove(call.id) != null) {
            if (!closed) {
                server.abandon(call.id);
            }
            fail(call, loss);
        }
    }

    private static void fail(Call call, DropReason loss) {
        call.route.losses.add(loss, 1);
        if (!call.route.client.closed) {
            call.caller.onFailure();
        }
    }

    @Override
    void dispose() {
        super.dispose();
        task.close();
    }
}
