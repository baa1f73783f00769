package org.skybridge.sim;

import static org.junit.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.junit.Test;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.route.Device;
import org.skybridge.api.route.Exchange;
import org.skybridge.api.route.Sink;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.api.wire.Framing;
import org.skybridge.sim.Violation.Kind;
import org.skybridge.sim.machine.Intercept;
import org.skybridge.sim.machine.VirtualGateway.Parts;
import org.skybridge.sim.machine.World;
import org.skybridge.xrce.agent.AgentProtocol;

/** Each test breaks the product in one place, and some seed must fail by the check that is meant for it. */
public class PlantedFaultsTest {
    private static final int MOST_SEEDS = 300;

    @Test
    public void aSampleThatIsDroppedWithoutACount() {
        Parts parts = sinks(sink -> (sample, expiresNs) -> sample.sequence() == 20 || sink.offer(sample, expiresNs));
        assertCaught(Kind.UNCOUNTED, parts);
        assertCaught(Kind.LOST, parts);
    }

    @Test
    public void aSampleThatIsSentTwice() {
        assertCaught(
                Kind.REPEATED_OR_REORDERED,
                sinks(sink -> (sample, expiresNs) ->
                        sink.offer(sample, expiresNs) && (sample.sequence() != 20 || sink.offer(sample, expiresNs))));
    }

    @Test
    public void aCommandThatIsSentAgainAfterItHasExpired() {
        assertCaught(Kind.STALE, sinks(sink -> (sample, expiresNs) -> sink.offer(sample, Long.MAX_VALUE)));
    }

    @Test
    public void aReliableBurstThatExpiresOnAHealthyLine() {
        long maxAgeNs = 500 * World.MS;
        Simulation.Outcome caught = assertCaught(
                Kind.LOST,
                sinks(
                        sink -> (sample, expiresNs) ->
                                sink.offer(sample, Math.min(expiresNs, sample.receivedNs() + maxAgeNs)),
                        Set.of(QuietBoard.LINK)));
        assertTrue(caught.toString(), caught.faults().contains(Mischief.Fault.BURST));
    }

    @Test
    public void inputThatLooksFreshAfterAStall() {
        UnaryOperator<Loop> blind =
                loop -> Intercept.method(Loop.class, loop, "arrivalNs", (arguments, real) -> loop.nowNs());
        assertCaught(Kind.STALE, new Parts(real -> real, real -> real, blind, real -> real));
    }

    @Test
    public void twoVehiclesThatAreTakenForEachOther() {
        assertCaught(Kind.MISADDRESSED, exchanges("openDevice", (arguments, real) -> {
            arguments[1] = 3 - (long) arguments[1];
            return real.get();
        }));
    }

    @Test
    public void aVehicleThatLosesItsCommandsToASecondOneThoughItSpeaks() {
        assertCaught(Kind.MISADDRESSED, devices("heard", (arguments, real) -> null, Set.of("fc")));
    }

    @Test
    public void aQueueThatIsNeverWoken() {
        assertCaught(Kind.STUCK, exchanges("resume", (arguments, real) -> null));
    }

    @Test
    public void aSequenceNumberThatDoesNotWrap() {
        assertCaught(Kind.STUCK, engines("onFrame", (arguments, real) -> {
            ByteBuffer frame = (ByteBuffer) arguments[1];
            boolean negative =
                    frame.get(frame.position() + 1) != 0 && frame.getShort(frame.position() + 2) == Short.MIN_VALUE;
            return negative ? null : real.get();
        }));
    }

    @Test
    public void aSessionThatDoesNotFollowASwap() {
        assertCaught(Kind.SESSION_LOST, engines("continues", (arguments, real) -> false));
    }

    @Test
    public void aFramingThatChangesAByte() {
        UnaryOperator<Framing> careless =
                framing -> Intercept.method(Framing.class, framing, "newCodec", (arguments, real) -> {
                    arguments[1] = Intercept.method(
                            FrameHandler.class, (FrameHandler) arguments[1], "onFrame", (given, deliver) -> {
                                ByteBuffer frame = (ByteBuffer) given[0];
                                if (frame.remaining() > 400 && frame.get(frame.limit() - 1) == 0x7D) {
                                    frame.put(frame.limit() - 1, (byte) 0x5D);
                                }
                                return deliver.get();
                            });
                    return real.get();
                });
        assertCaught(Kind.DAMAGED, new Parts(real -> real, careless, real -> real, real -> real));
    }

    @Test
    public void anExceptionThatTheLoopSurvives() {
        assertCaught(Kind.FAULT, engines("onPeerLost", (arguments, real) -> {
            throw new IllegalStateException("planted");
        }));
    }

    @Test
    public void aBufferThatIsNotGivenBack() {
        UnaryOperator<Buffers> keeping =
                buffers -> Intercept.method(Buffers.class, buffers, "refund", (arguments, real) -> null);
        assertCaught(Kind.LEAK, new Parts(real -> real, real -> real, real -> real, keeping));
    }

    private static Simulation.Outcome assertCaught(Kind kind, Parts parts) {
        Simulation.Outcome caught = LongStream.range(0, MOST_SEEDS)
                .mapToObj(seed -> Simulation.run(seed, parts))
                .filter(outcome -> outcome.violations().stream().anyMatch(violation -> violation.kind() == kind))
                .findFirst()
                .orElseThrow(() -> new AssertionError("no seed finds " + kind));
        assertTrue(caught.toString(), caught.toString().startsWith("seed " + caught.seed() + " "));
        assertTrue(
                "the seed fails anyway",
                Simulation.run(caught.seed(), Parts.AS_BUILT).passed());
        return caught;
    }

    private static Parts agent(UnaryOperator<Protocol> change) {
        return Parts.AS_BUILT.andProtocols(
                protocol -> protocol instanceof AgentProtocol ? change.apply(protocol) : protocol);
    }

    @SuppressWarnings("unchecked") // It is what prepare returns.
    private static Parts engines(String method, Intercept.Around around) {
        return agent(protocol -> Intercept.method(
                Protocol.class,
                protocol,
                "prepare",
                (arguments, real) -> ((Function<LinkContext, Engine>) real.get())
                        .andThen(engine -> Intercept.method(Engine.class, engine, method, around))));
    }

    private static Parts contexts(UnaryOperator<LinkContext> change) {
        return agent(protocol -> Intercept.context(protocol, change));
    }

    private static Parts exchanges(String method, Intercept.Around around) {
        return contexts(link -> withExchange(link, method, around));
    }

    private static LinkContext withExchange(LinkContext link, String method, Intercept.Around around) {
        return Intercept.result(
                LinkContext.class, link, "exchange", Intercept.method(Exchange.class, link.exchange(), method, around));
    }

    private static Parts devices(String method, Intercept.Around around, Set<String> links) {
        Intercept.Around opening =
                (arguments, real) -> Intercept.method(Device.class, (Device) real.get(), method, around);
        return contexts(link -> links.contains(link.name()) ? withExchange(link, "openDevice", opening) : link);
    }

    private static Parts sinks(UnaryOperator<Sink> change) {
        return sinks(change, Set.of("fc", "swarm"));
    }

    private static Parts sinks(UnaryOperator<Sink> change, Set<String> links) {
        return devices(
                "openReader",
                (arguments, real) -> {
                    arguments[arguments.length - 1] = change.apply((Sink) arguments[arguments.length - 1]);
                    return real.get();
                },
                links);
    }
}
