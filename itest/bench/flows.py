"""One stream of samples through a gateway, and what it cost."""

import contextlib
import time

from programs import DISTRIBUTION, HERE, Program, peer
from retries import undisturbed


def measure(sender, receivers, middle, count, rate, meanwhile=lambda: None):
    """Waits out a stream. Latency and loss are those of the first receiver."""
    sender.event("start")
    before_ns = middle.cpu_ns()
    meanwhile()
    sender.event("done", seconds=count / rate + 60)
    time.sleep(0.1)
    cpu_ns = middle.cpu_ns() - before_ns
    sent = sender.stop()
    got = [receiver.stop() for receiver in receivers][0]
    faults = got["duplicate"] + got["out_of_order"] + got["corrupt"]
    if faults:
        raise AssertionError(f"repeated, reordered or damaged samples: {got}")
    return {"cpu": cpu_ns / 1e3 / count, "p50": got["p50_us"], "p90": got["p90_us"], "p99": got["p99_us"],
            "p99.9": got["p999_us"], "max": got["max_us"], "lost": got["lost"], "loss": 100 * got["lost"] / count, "rate": sent["tx_rate"]}


def options(rate, seconds, size):
    count = int(rate * seconds)
    both = f"--size {size} --duration {int(seconds) + 90} --linger 60000"
    return count, f"{both} --rate {rate} --count {count}", f"{both} --expect {count}"


def flow(gateway, way, rate, seconds, size=64, topics=25, readers=1, device="", ros="", meanwhile=lambda: None):
    """Up is from the device to DDS."""
    count, sending, receiving = options(rate, seconds, size)
    device += f" --writers {topics} --readers {topics}"
    ros += f" --n {topics}"
    with contextlib.ExitStack() as running:
        if way == "up":
            receivers = [running.enter_context(gateway.ros(f"{ros} --sub {receiving}")) for _ in range(readers)]
            for receiver in receivers:
                receiver.event("ready")
            sender = running.enter_context(gateway.device(f"{device} --delay {500 + 300 * (readers - 1) + 5 * topics} {sending}"))
        else:
            receivers = [running.enter_context(gateway.device(f"{device} {receiving}"))]
            receivers[0].event("ready")
            sender = running.enter_context(gateway.ros(f"{ros} --pub {sending}"))
        return measure(sender, receivers, gateway.program, count, rate, meanwhile)


def java_relay():
    """It is compiled as the gateway is."""
    relay = Program("java", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:TieredStopAtLevel=1", f"-XX:CompileCommandFile={DISTRIBUTION}/lib/compiler.commands",
                    "-cp", HERE / "target/classes", "org.skybridge.bench.BareRelay")
    relay.event("ready")
    return relay


def relayed(rate, seconds, in_java=False):
    """The same stream through a bare UDP relay."""
    count, sending, receiving = options(rate, seconds, 64)
    with java_relay() if in_java else peer("floor", "relay --duration 600") as relay, peer("floor", f"sink {receiving}") as sink:
        sink.event("ready")
        time.sleep(0.05)
        with peer("floor", f"src {sending}") as source:
            return measure(source, [sink], relay, count, rate)


def warm(gateway, **how):
    """Both gateways get the same traffic first, though only a JVM needs it."""
    # A session's start and end take paths that make the JIT compile again, so there are several.
    for way in ("up", "down") * 3:
        flow(gateway, way, 20_000, 1.2, **how)


def top_rate(gateway, way):
    """The highest step that lost under 0.1 % while the sender kept up. It ends after two failures in a row."""
    best, failures = 0, 0
    for rate in (10_000, 20_000, 40_000, 60_000, 80_000, 100_000, 120_000, 160_000, 200_000, 240_000):
        run = undisturbed(lambda: flow(gateway, way, rate, 1))
        passed = run["loss"] < 0.1 and run["rate"] >= 0.98 * rate
        best, failures = (rate, 0) if passed else (best, failures + 1)
        if failures == 2:
            break
    return best
