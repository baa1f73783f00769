"""Runs each case with Skybridge and MicroXRCEAgent in turn, and prints Markdown tables."""

import argparse
import contextlib
import subprocess
import tempfile
import time
from pathlib import Path

import loads
import operations
import zenoh
from flows import flow, relayed, top_rate, warm
from loads import PX4_TOPICS
from programs import DISTRIBUTION, HERE, Gateway, Program
from report import heading, number, plot, row, spread, versus
from retries import TRIES, undisturbed, unstalled

KINDS = ("skybridge", "agent")
COLUMNS = ("Skybridge", "Agent", "Ratio")


@contextlib.contextmanager
def warmed_pair(transport, **how):
    with Gateway("skybridge", transport) as ours, Gateway("agent", transport) as theirs:
        warm(ours, **how)
        warm(theirs, **how)
        yield ours, theirs


def in_turn(pair, run, tries=TRIES):
    """The results of each, over all rounds."""
    def turn(subject):
        return undisturbed(lambda: unstalled(run, subject), tries)
    return tuple(zip(*([turn(subject) for subject in pair] for _ in range(arguments.rounds))))


def of(runs, figure):
    return [run[figure] for run in runs]


def fresh(run, transport="udp"):
    def on_new_process(kind):
        with Gateway(kind, transport) as gateway:
            return run(gateway)
    return in_turn(KINDS, on_new_process)


def steady():
    """CPU and latency per sample."""
    heading("Path, samples/s", "CPU µs: Skybridge", "Agent", "Ratio", "p50 µs", "Agent", "Ratio above the relay", "p99 µs", "Agent", "Ratio above the relay", "Lost %")
    floors = {rate: [] for rate in arguments.rates}
    for transport in arguments.transports:
        with warmed_pair(transport) as pair:
            for rate in arguments.rates:
                for way in ("up", "down"):
                    # The relay takes its turn in each round, because the host's own delays drift.
                    ours, theirs, floor = in_turn((*pair, None), lambda gateway: (
                        flow(gateway, way, rate, arguments.seconds) if gateway else relayed(rate, arguments.seconds)))
                    floors[rate] += floor
                    cells = versus(of(ours, "cpu"), of(theirs, "cpu"))
                    for point in ("p50", "p99"):
                        cells += versus(of(ours, point), of(theirs, point), of(floor, point))
                    row(f"{transport} {way}, {rate:,}", *cells, f"{number(max(of(ours, 'loss')))} / {number(max(of(theirs, 'loss')))}")
                    if arguments.plot and (transport, way, rate) == ("udp", "up", 1000):
                        plot(arguments.plot, "Device to DDS over UDP, 1,000 samples/s",
                             {"Skybridge": ours, "MicroXRCEAgent": theirs, "Bare relay": floor})
    for rate, runs in floors.items():
        row(f"relay, {rate:,}", spread(of(runs, "cpu")), "", "", spread(of(runs, "p50")), "", "", spread(of(runs, "p99")), "", "", "")


def top():
    """The highest rate under 0.1 % loss."""
    heading("Top rate, samples/s", *COLUMNS)
    with warmed_pair("udp") as pair:
        for way in ("up", "down"):
            row(f"udp {way}", *versus(*in_turn(pair, lambda gateway: top_rate(gateway, way), tries=1)))


def shapes():
    """Sizes, reliable streams, readers and topics other than those of `steady`."""
    heading("CPU µs per sample, UDP", *COLUMNS, "Lost %")
    reliable = {"device": "--reliable --depth 100", "ros": "--reliable"}
    cases = {
        "up, 16 B": ("up", 5000, {"size": 16}),
        "up, 1,200 B": ("up", 5000, {"size": 1200}),
        "down, 480 B": ("down", 5000, {"size": 480}),
        "up, reliable": ("up", 5000, reliable),
        "down, reliable": ("down", 5000, reliable),
        "up, PX4's topics and sizes": ("up", 1000, {"device": f"--topics {PX4_TOPICS}", "ros": f"--topics {PX4_TOPICS}"}),
        "up, 8 subscribers": ("up", 1000, {"readers": 8}),
    }
    with warmed_pair("udp") as pair, tempfile.NamedTemporaryFile() as logged:
        topics, rate, burst = loads.flight_log(logged.name)
        cases[f"up, a flight log's {topics} topics in bursts of {burst}"] = ("up", rate, {
            "topics": topics, "device": f"--topics {logged.name} --batch {burst}", "ros": f"--topics {logged.name}"})
        warm(pair[0], **reliable)
        for label, (way, rate, how) in cases.items():
            ours, theirs = in_turn(pair, lambda gateway: flow(gateway, way, rate, arguments.seconds, **how))
            row(f"{label}, {rate:,}/s", *versus(of(ours, "cpu"), of(theirs, "cpu")),
                f"{number(max(of(ours, 'loss')))} / {number(max(of(theirs, 'loss')))}")
        row("up, to Cyclone DDS, 5,000/s", *versus(*in_turn(pair, lambda gateway: loads.to_cyclone(gateway, 5000, arguments.seconds))), "")
        # A second try would no longer be cold.
        row("a call from DDS, cold", *versus(*in_turn(pair, loads.calls, tries=1)), "")
        in_turn(pair, lambda gateway: loads.calls(gateway, 10_000), tries=1)
        row("a call from DDS, warm", *versus(*in_turn(pair, loads.calls)), "")
        row("up, PX4's simulator", *versus(*in_turn(pair, lambda gateway: loads.simulator(gateway, 5))), "")


def large():
    """Large reliable samples between two DDS domains."""
    heading("Bytes, samples/s", "CPU µs per sample", "p50 µs", "Lost")
    with Gateway("skybridge", "udp", yaml=loads.BETWEEN_DOMAINS) as gateway:
        loads.between_domains(gateway, 1024, 5000, 2)
        for size, rate in ((16, 1000), (1024, 1000), (65_536, 200), (1_048_576, 20)):
            runs = [loads.between_domains(gateway, size, rate, arguments.seconds) for _ in range(arguments.rounds)]
            row(f"{size:,}, {rate:,}", spread(of(runs, "cpu")), spread(of(runs, "p50")), sum(of(runs, "lost")))


def scale():
    """The cost of a sample with ten times as much around it, and while recording."""
    heading("CPU µs per sample, UDP up, 5,000/s", "More", "Fewer", "Ratio")
    with Gateway("skybridge", "udp", yaml=operations.yaml()) as gateway:
        def cost(topics=25, routes=0, record=False, **around):
            gateway.save(operations.yaml(routes=routes))
            gateway.shell("sky:reload")
            if record:
                gateway.shell(f"sky:record start {gateway.state.name}/{time.monotonic_ns()}.mcap")
            with loads.bystanders(gateway, **around):
                cpu = flow(gateway, "up", 5000, arguments.seconds, topics=topics)["cpu"]
            if record:
                gateway.shell("sky:record stop")
            return cpu

        warm(gateway)
        for label, *pair in (("200 topics, against 20", {"topics": 200}, {"topics": 20}),
                             ("2,000 routes, against 200", {"routes": 2000}, {"routes": 200}),
                             ("20 devices, against 2", {"devices": 19}, {"devices": 1}),
                             ("20 participants, against 2", {"participants": 19}, {"participants": 1}),
                             ("Recording, against not", {"record": True}, {})):
            row(label, *versus(*in_turn(pair, lambda how: cost(**how))))


def changes():
    """Swaps, bundle updates and reloads under load."""
    operations.changes(arguments.rounds)


def bare_felix():
    """Felix with Declarative Services alone, under Java's default options."""
    jars = [jar for pattern in ("org.osgi.*", "org.apache.felix.scr*") for jar in (DISTRIBUTION / "bundles").glob(pattern)]
    path = f"{DISTRIBUTION}/lib/felix.jar:{HERE}/target/classes"
    with tempfile.TemporaryDirectory() as cache, Program("java", "-cp", path, "org.skybridge.bench.BareFelix", cache, *jars) as felix:
        ready_ms = (felix.event("ready") - felix.started_ns) / 1e6
        time.sleep(1.5)
        return {"ping": ready_ms, "memory": felix.status("VmRSS") / 1024}


def start():
    """A new process: its first answer, its first five seconds, and what it takes while idle."""
    def run(gateway):
        figures = {"ping": gateway.await_ping(), **flow(gateway, "up", 1000, 5)}
        with gateway.ros("--sub --pub --duration 60"), gateway.device("--rate 1 --duration 60") as device:
            device.event("ready")
            # The JIT is still at work on what the stream has made hot.
            time.sleep(25)
            figures["idle"] = loads.cpu_us(gateway, 15) / 15e4
            return {**figures, "memory": gateway.program.status("VmRSS") / 1024, "threads": gateway.program.status("Threads")}

    ours, theirs = fresh(run)
    heading("A new process", *COLUMNS)
    for label, figure in (("Launch to first ping answer, ms", "ping"), ("First 5 s: p99, µs", "p99"),
                          ("First 5 s: CPU µs per sample", "cpu"), ("Idle with a device, % of a core", "idle"),
                          ("Resident memory, MiB", "memory"), ("Threads", "threads")):
        row(label, *versus(of(ours, figure), of(theirs, figure)))
    bare = [bare_felix() for _ in ours]
    heading("A new process", "Skybridge", "Bare Felix with DS", "Ratio")
    for label, figure in (("Launch, ms", "ping"), ("Resident memory, MiB", "memory")):
        row(label, *versus(of(ours, figure), of(bare, figure)))


def recovery():
    """Silence at a DDS reader when the device reboots, and when the gateway is killed."""
    stream = "--rate 1000 --count 60000 --duration 60 --no-delete"

    def reboot(gateway):
        gateway.await_ping()
        with gateway.ros("--sub --duration 60") as reader:
            with gateway.device(stream):
                reader.event("first")
                time.sleep(0.5)
            with gateway.device(stream) as rebooted:
                return (reader.event("first", nth=2) - rebooted.started_ns) / 1e6

    def kills(kind):
        with Gateway(kind, "udp") as gateway:
            return list(loads.kills(gateway, arguments.rounds))

    heading("Milliseconds to the next sample at DDS", *COLUMNS)
    for transport in ("udp", "serial"):
        row(f"Device reboot, {transport}", *versus(*fresh(reboot, transport)))
    row("Gateway killed and started, PX4's simulator on udp", *versus(*map(kills, KINDS)))


def allocation():
    """Bytes allocated for each sample, under a collector that frees nothing."""
    epsilon = "-XX:+UnlockExperimentalVMOptions -XX:+UseEpsilonGC -XX:-UseTLAB"
    heading("Path", "Samples delivered", "Bytes allocated", "Per sample")
    rate = 50_000

    def report(label, samples, allocated):
        row(label, number(samples), number(allocated), f"{allocated / samples:.2f}")

    def stream(gateway, label, way, samples):
        marks = []

        def meanwhile():
            # Within the stream, so that neither the session's start nor its end counts.
            for pause in (1, samples / rate):
                time.sleep(pause)
                marks.append((gateway.heap_bytes(), time.monotonic()))

        run = flow(gateway, way, rate, samples / rate + 3, meanwhile=meanwhile)
        report(label, (marks[1][1] - marks[0][1]) * run["rate"] * (1 - run["loss"] / 100), marks[1][0] - marks[0][0])

    for transport in arguments.transports:
        with Gateway("skybridge", transport, epsilon) as gateway:
            warm(gateway)
            for way in ("up", "down"):
                stream(gateway, f"{transport} {way}", way, arguments.samples)
            if transport == "udp":
                with gateway.device("--ns other --key 2 --rate 1000 --count 1000000 --duration 600") as other:
                    other.event("start")
                    stream(gateway, "udp up, beside a device at 1,000/s", "up", 250_000)
    with zenoh.router(epsilon) as gateway:
        report("Zenoh over tcp", *zenoh.allocation(gateway))


def fleet():
    """Many vehicles on one gateway, each with 25 topics each way and 100 samples/s. Three have a reader."""
    heading("Vehicles", "% of a core", "CPU µs per sample", "Resident MiB", "Samples checked", "Lost", "Crossed")
    for vehicles in (1, 10, 100):
        with Gateway("skybridge", "udp") as gateway, contextlib.ExitStack() as running:
            warm(gateway)
            readers = [running.enter_context(gateway.ros(f"--sub --ns v{n} --duration 120")) for n in range(min(3, vehicles))]
            devices = []
            for n in range(vehicles):
                devices.append(running.enter_context(gateway.device(f"--ns v{n} --rate 100 --count 12000 --delay 1500 --duration 120")))
                devices[-1].event("ready")
            devices[-1].event("start")
            time.sleep(3)
            before_ns = gateway.program.cpu_ns()
            time.sleep(5)
            cpu_ns = gateway.program.cpu_ns() - before_ns
            memory = gateway.program.status("VmRSS") / 1024
            got = [reader.stop() for reader in readers]
            # Each device stamps its samples with its own id, and a reader reports each change of it.
            crossed = sum(sum(event["event"] == "first" for event in reader.events) - 1 for reader in readers)
            row(vehicles, number(cpu_ns / 5e7), number(cpu_ns / 1e3 / (500 * vehicles)), number(memory),
                sum(of(got, "received")), sum(of(got, "lost")), crossed)


def routed():
    """Zenoh messages between two zenoh-pico clients."""
    zenoh.compare(arguments.rounds)


def micro():
    """The frame decoder and the registry, with JMH."""
    subprocess.run(["java", "-cp", f"{HERE}/target/classes:{HERE}/target/lib/*", "org.openjdk.jmh.Main"], check=True)


CASES = {case.__name__: case for case in (steady, top, shapes, large, scale, changes, start, recovery, allocation, fleet, routed, micro)}

parser = argparse.ArgumentParser(prog="itest/bench/run", description=__doc__)
parser.add_argument("cases", nargs="*", help="; ".join(f"{name}: {case.__doc__}" for name, case in CASES.items()).replace("%", "%%"))
parser.add_argument("--rounds", type=int, default=3)
parser.add_argument("--seconds", type=float, default=5, help="the length of one stream")
parser.add_argument("--transports", type=lambda text: text.split(","), default=["udp", "serial", "tcp"])
parser.add_argument("--rates", type=lambda text: [int(rate) for rate in text.split(",")], default=[1000, 10_000])
parser.add_argument("--samples", type=int, default=250_000, help="for allocation")
parser.add_argument("--plot", type=Path, help="where to write the latency plot, as SVG")
arguments = parser.parse_args()
for name in arguments.cases:
    if name not in CASES:
        parser.error(f"unknown case '{name}'; expected {', '.join(CASES)}")
if not (DISTRIBUTION / "bin/skybridge").exists():
    parser.error("build the distribution first, with 'mvn package'")
for name in arguments.cases or CASES:
    CASES[name]()
