"""Runs each case with Skybridge and MicroXRCEAgent in turn, and prints Markdown tables."""

import argparse
import concurrent.futures
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import loads
import operations
import translate
import uplinks
import viewing
import zenoh
from flows import flow, relayed, top_rate, warm
from loads import PX4_TOPICS
from programs import DISTRIBUTION, HERE, Gateway, Program
from report import heading, number, plot, row, spread, versus
from retries import TRIES, undisturbed, unstalled

KINDS = ("skybridge", "agent")
# Of PX4's vehicle_local_position, roughly.
SIZE = 184
COLUMNS = ("Skybridge", "Agent", "Ratio")


@contextlib.contextmanager
def pair_on(transport, **how):
    with Gateway("skybridge", transport) as ours, Gateway("agent", transport) as theirs:
        for gateway in (ours, theirs):
            gateway.await_ping()
            if arguments.warm:
                warm(gateway, **how)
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


def on_each(run, transport="udp", relay=None):
    """Rounds of Skybridge, the Agent and perhaps the relay, which takes its turn because the host's own delays drift."""
    def turn(kind):
        if kind == "relay":
            return relay()
        with Gateway(kind, transport) as gateway:
            gateway.await_ping()
            if arguments.warm:
                warm(gateway)
            return {**run(gateway), "whole": gateway.program.cpu_ns() / 1e6}
    return in_turn((*KINDS, "relay") if relay else KINDS, turn)


def steady():
    """CPU and latency per sample, over a new process's first seconds of traffic."""
    heading("Path, samples/s", "CPU µs: Skybridge", "Agent", "Ratio", "p50 µs", "Agent", "Ratio above the relay", "p99 µs", "Agent", "Ratio",
            "Relay's p50", "CPU ms since launch", "Agent", "Lost %")
    for rate in arguments.rates:
        floor = None
        for transport in arguments.transports:
            for way in ("up", "down"):
                # One turn of the relay serves a rate's rows.
                ours, theirs, *relay = on_each(lambda gateway: flow(gateway, way, rate, arguments.seconds, size=SIZE), transport,
                                               None if floor else lambda: relayed(rate, arguments.seconds))
                floor = floor or relay[0]
                row(f"{transport} {way}, {rate:,}", *versus(of(ours, "cpu"), of(theirs, "cpu")),
                    *versus(of(ours, "p50"), of(theirs, "p50"), of(floor, "p50")), *versus(of(ours, "p99"), of(theirs, "p99")),
                    spread(of(floor, "p50")), *versus(of(ours, "whole"), of(theirs, "whole"))[:2],
                    f"{number(max(of(ours, 'loss')))} / {number(max(of(theirs, 'loss')))}")
                if arguments.plot and (transport, way, rate) == ("udp", "up", arguments.rates[0]):
                    plot(arguments.plot, f"Device to DDS over UDP, {rate:,} samples/s",
                         {"Skybridge": ours, "MicroXRCEAgent": theirs, "Bare relay": floor})


def floors():
    """CPU per sample beside two relays that only wait, read and send: one in C, and one in Java."""
    heading("UDP, samples/s", "CPU µs: Skybridge", "Agent", "Ratio", "Java relay", "Ratio to the Agent", "C relay", "Ratio to the Agent")
    for rate in arguments.rates:
        def turn(kind):
            if kind in KINDS:
                with Gateway(kind, "udp") as gateway:
                    gateway.await_ping()
                    return flow(gateway, "up", rate, arguments.seconds, size=SIZE)
            return relayed(rate, arguments.seconds, in_java=kind == "java")
        ours, theirs, *relays = (of(runs, "cpu") for runs in in_turn((*KINDS, "java", "c"), turn))
        row(f"up, {rate:,}", *versus(ours, theirs), *(cell for relay in relays for cell in versus(relay, theirs)[::2]))


def busy():
    """The latency of commands while both cores are busy, and while 20 nodes start; and the cost of 8 subscribers."""
    def beside(load, nice=None):
        def run(gateway):
            if nice is not None:
                gateway.program.set_nice(nice)
            with contextlib.ExitStack() as running:
                return flow(gateway, "down", 400, arguments.seconds, size=SIZE, meanwhile=lambda: load(gateway, running))
        return run

    def hogs(gateway, running):
        for _ in range(os.cpu_count()):
            running.enter_context(Program(sys.executable, "-c", f"import time\nend = time.time() + {arguments.seconds}\nwhile time.time() < end: pass"))

    def nodes(gateway, running):
        for n in range(20):
            running.enter_context(gateway.ros(f"--sub --pub --ns n{n} --duration {int(arguments.seconds) + 1}"))

    heading("A new process, UDP, 400 samples/s", *COLUMNS, "Lost")
    for label, run, figure in (("Command p99 with every core busy, µs", beside(hogs), "p99"), ("Command p99 while 20 nodes start, µs", beside(nodes), "p99"),
                               ("Every core busy, both at nice 0", beside(hogs, 0), "p99"), ("20 nodes start, both at nice 0", beside(nodes, 0), "p99"),
                               ("CPU µs per sample to 8 subscribers", lambda gateway: flow(gateway, "up", 400, arguments.seconds, size=SIZE, readers=8), "cpu")):
        ours, theirs = on_each(run)
        row(label, *versus(of(ours, figure), of(theirs, figure)), f"{sum(of(ours, 'lost'))} / {sum(of(theirs, 'lost'))}")


def flight():
    """CPU under PX4's simulator with a ROS 2 subscriber, minute by minute. Both gateways run at once."""
    heading("% of a core", *COLUMNS)
    with contextlib.ExitStack() as running:
        pair = [running.enter_context(Gateway(kind, "udp")) for kind in KINDS]
        readers = [running.enter_context(loads.ros_subscriber(gateway)) for gateway in pair]
        for gateway in pair:
            running.enter_context(loads.px4(gateway))

        def on_first_sample(gateway, reader):
            reader.event("first", seconds=60)
            shares = []
            for minute in range(arguments.minutes):
                before_ns = gateway.program.cpu_ns()
                time.sleep(60)
                shares.append((gateway.program.cpu_ns() - before_ns) / 60e7)
            return shares

        with concurrent.futures.ThreadPoolExecutor() as threads:
            ours, theirs = threads.map(on_first_sample, pair, readers)
        for minute in range(arguments.minutes):
            row(f"Minute {minute + 1}", *versus([ours[minute]], [theirs[minute]]))
        row("Peak resident memory, MiB", *versus(*([gateway.program.status("VmHWM") / 1024] for gateway in pair)))


def top():
    """The highest rate under 0.1 % loss."""
    heading("Top rate, samples/s", *COLUMNS)
    with pair_on("udp") as pair:
        for way in ("up", "down"):
            row(f"udp {way}", *versus(*in_turn(pair, lambda gateway: top_rate(gateway, way), tries=1)))
        pair[0].program.set_nice(0)
        for way in ("up", "down"):
            row(f"udp {way}, both at nice 0", *versus(*in_turn(pair, lambda gateway: top_rate(gateway, way), tries=1)))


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
    with pair_on("udp") as pair, tempfile.NamedTemporaryFile() as logged:
        topics, rate, burst = loads.flight_log(logged.name)
        cases[f"up, a flight log's {topics} topics in bursts of {burst}"] = ("up", rate, {
            "topics": topics, "device": f"--topics {logged.name} --batch {burst}", "ros": f"--topics {logged.name}"})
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


def viewer():
    """A viewer of all PX4's topics and the black box, against neither."""
    viewing.stream(arguments.rounds, arguments.seconds)


def viewer_px4():
    """The same with PX4's simulator, and no warm-up."""
    viewing.simulator(arguments.rounds, arguments.seconds)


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
        return {"ping": ready_ms, "memory": felix.status("VmHWM") / 1024}


def start():
    """A new process beside a bare Felix: its first answer, and what it takes while idle."""
    def run(gateway):
        figures = {"ping": gateway.await_ping()}
        with gateway.ros("--sub --pub --duration 60"), gateway.device("--rate 1 --duration 60") as device:
            device.event("ready")
            time.sleep(2)
            figures["idle"] = loads.cpu_us(gateway, arguments.seconds) / arguments.seconds / 1e4
            return {**figures, "memory": gateway.program.status("VmHWM") / 1024, "threads": gateway.program.status("Threads")}

    ours, theirs = fresh(run)
    heading("A new process", *COLUMNS)
    for label, figure in (("Launch to first ping answer, ms", "ping"), ("Idle with a device, % of a core", "idle"),
                          ("Peak resident memory, MiB", "memory"), ("Threads", "threads")):
        row(label, *versus(of(ours, figure), of(theirs, figure)))
    bare = [bare_felix() for _ in ours]
    heading("A new process", "Skybridge", "Bare Felix with DS", "Ratio")
    for label, figure in (("Launch, ms", "ping"), ("Peak resident memory, MiB", "memory")):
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


def radio():
    """Two gateways over TLS on a radio of 50 kbit/s, with --delay, --loss and --max-age. It needs xdev and rnode."""
    uplinks.radio(arguments.delay, arguments.loss / 100, arguments.max_age, arguments.seconds)


def base():
    """A base gateway with as many vehicles' TLS sessions as --vehicles says. It needs xdev and rnode."""
    heading("Vehicles", "Heard", "% of a core", "Resident MiB", "Samples/s", "Median age, ms", "Commands delivered")
    for vehicles in arguments.vehicles:
        uplinks.base(vehicles, arguments.seconds)


def routed():
    """Zenoh messages between two zenoh-pico clients."""
    zenoh.compare(arguments.rounds)


def converted():
    """Samples that are converted between PX4 1.17 and px4_msgs 1.15, beside ones that are only forwarded."""
    translate.compare(arguments.rounds, arguments.seconds)


def micro():
    """The frame decoder and the registry, with JMH."""
    subprocess.run(["java", "-cp", f"{HERE}/target/classes:{HERE}/target/lib/*", "org.openjdk.jmh.Main"], check=True)


CASES = {case.__name__: case for case in (steady, floors, busy, flight, top, shapes, large, scale, viewer, viewer_px4, changes, start, recovery, allocation, fleet, radio, base, routed, converted, micro)}

parser = argparse.ArgumentParser(prog="itest/bench/run", description=__doc__)
parser.add_argument("cases", nargs="*", help="; ".join(f"{name}: {case.__doc__}" for name, case in CASES.items()).replace("%", "%%"))
parser.add_argument("--rounds", type=int, default=3)
parser.add_argument("--seconds", type=float, default=10, help="the length of one stream")
parser.add_argument("--warm", action="store_true", help="send 144,000 samples through each gateway first")
parser.add_argument("--minutes", type=int, default=10, help="for flight")
parser.add_argument("--transports", type=lambda text: text.split(","), default=["udp", "serial", "tcp"])
parser.add_argument("--rates", type=lambda text: [int(rate) for rate in text.split(",")], default=[400, 1500])
parser.add_argument("--samples", type=int, default=250_000, help="for allocation")
parser.add_argument("--delay", type=float, default=300, help="for radio: milliseconds each way")
parser.add_argument("--loss", type=float, default=5, help="for radio: percent of the packets each way")
parser.add_argument("--max-age", default="500ms", help="for radio: the max_age of the commands' routes")
parser.add_argument("--vehicles", type=lambda text: [int(count) for count in text.split(",")], default=[20, 200], help="for base")
parser.add_argument("--plot", type=Path, help="where to write the latency plot, as SVG")
arguments = parser.parse_args()
for name in arguments.cases:
    if name not in CASES:
        parser.error(f"unknown case '{name}'; expected {', '.join(CASES)}")
if not (DISTRIBUTION / "bin/skybridge").exists():
    parser.error("build the distribution first, with 'mvn package'")
for name in arguments.cases or CASES:
    CASES[name]()
