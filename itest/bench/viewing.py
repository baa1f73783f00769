"""What a viewer of every topic and the black box together add to a gateway."""

import contextlib
import time

from flows import flow
from loads import PX4_TOPICS, SHARED, cpu_us, px4
from programs import HERE, PEERS, Cyclone, Gateway, Program
from report import heading, row, spread, versus

PLAIN = f"""
links:
  fc:  {{ protocol: xrce-agent, at: "udp-listen://127.0.0.1:$PORT" }}
  ros: {{ protocol: dds }}
types: ["{SHARED}/data/px4_msgs/1.17"]
"""
WATCHED = PLAIN + "web: 8765\nrecord: { folder: flights }\n"
AS_PX4 = {"device": f"--topics {PX4_TOPICS}", "ros": f"--topics {PX4_TOPICS}"}


@contextlib.contextmanager
def watched(gateway):
    """Turns both on in the running gateway, so that the same compiled code is measured with and without them."""
    gateway.save(WATCHED)
    gateway.shell("sky:reload")
    with Program("node", HERE / "viewer.js", "ws://127.0.0.1:8765", env={"NODE_PATH": f"{PEERS}/foxglove/node_modules"}) as viewer:
        viewer.event("ready")
        yield viewer
    gateway.save(PLAIN)
    gateway.shell("sky:reload")


def stream(rounds, seconds, rate=1000):
    """PX4's topics and sizes from eProsima's client to Fast DDS, after a warm-up."""
    with Gateway("skybridge", "udp", yaml=PLAIN) as gateway:
        gateway.program.await_running()
        with watched(gateway):
            for _ in range(3):
                flow(gateway, "up", 20_000, 2, **AS_PX4)
        plain, both, seen = [], [], []
        for _ in range(rounds):
            plain.append(flow(gateway, "up", rate, seconds, **AS_PX4))
            with watched(gateway) as viewer:
                both.append(flow(gateway, "up", rate, seconds, **AS_PX4))
                seen.append(100 * viewer.stop()["received"] / (rate * seconds))
    heading(f"PX4's topics, {rate:,}/s, warm", "With a viewer and the black box", "Without", "Ratio")
    for label, figure in (("CPU µs per sample", "cpu"), ("p50, µs", "p50"), ("p99, µs", "p99")):
        row(label, *versus([run[figure] for run in both], [run[figure] for run in plain]))
    row("Samples that the viewer got, %", spread(seen), "", "")


def simulator(rounds, seconds):
    """PX4's simulator with a DDS reader on each topic, and no warm-up."""
    topics = [line.split()[1:3] for line in PX4_TOPICS.read_text().splitlines() if line.startswith("out ")]
    with Gateway("skybridge", "udp", yaml=PLAIN) as gateway, Cyclone(gateway, topics) as reader, px4(gateway):
        def percent():
            # What has just started or stopped is not part of the steady cost.
            time.sleep(4)
            return cpu_us(gateway, seconds) / seconds / 1e4

        reader.await_sample()
        plain, both = [], []
        for _ in range(rounds):
            plain.append(percent())
            with watched(gateway):
                both.append(percent())
    heading("PX4's simulator, a new process", "With a viewer and the black box", "Without", "Ratio")
    row("% of a core", *versus(both, plain))
