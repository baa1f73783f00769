"""Loads other than the plain stream: real firmware, a flight log's bursts, calls, large samples, and scale."""

import collections
import contextlib
import struct
import subprocess
import tempfile
import time
from pathlib import Path

from flows import measure, options
from programs import HERE, PEERS, Program, peer

SHARED = HERE.parents[2] / "shared"
PX4_TOPICS = SHARED / "captures/xrce/firmware-topics.list"


def cpu_us(gateway, seconds):
    before_ns = gateway.program.cpu_ns()
    time.sleep(seconds)
    return (gateway.program.cpu_ns() - before_ns) / 1e3


def flight_log(topics_file):
    """Writes the log's topics and sizes. Returns their number, the mean rate, and the 99th percentile of samples in one millisecond."""
    data = (SHARED / "data/ulog/sample_log_small.ulg").read_bytes()
    sizes, ticks, at = {}, collections.Counter(), 16
    while at + 13 <= len(data):
        length, kind, topic, micros = struct.unpack_from("<HcHQ", data, at)
        if kind == b"D":
            sizes[topic] = length - 2
            ticks[micros // 1000] += 1
        at += 3 + length
    # A topic's first entry may be far older than the log.
    times = sorted(ticks.elements())[len(sizes):]
    bursts = sorted(ticks.values())
    carried = [size for size in sizes.values() if 16 <= size <= 1200]
    Path(topics_file).write_text("".join(f"out log_{n} log::msg::dds_::T{n}_ {size}\n" for n, size in enumerate(carried)))
    return len(carried), round(1000 * len(times) / (times[-1] - times[0])), bursts[len(bursts) * 99 // 100]


def simulator(gateway, seconds):
    """CPU per sample with PX4's simulator as the device. The rate is taken over the reader's whole run."""
    with tempfile.TemporaryDirectory() as folder, gateway.ros(f"--sub --topics {PX4_TOPICS} --n 100 --duration 120") as reader:
        px4 = Program(PEERS / "bin/px4-sitl", env={"TMPDIR": folder, "PX4_UXRCE_DDS_PORT": str(gateway.port), "ROS_DOMAIN_ID": str(gateway.domain)})
        try:
            time.sleep(12)
            spent = cpu_us(gateway, seconds)
            return spent / seconds / reader.stop()["rx_rate"]
        finally:
            px4.stop()


def calls(gateway, count=1000):
    """CPU for each call from DDS to the device, one at a time."""
    with gateway.device("--duration 60") as device:
        device.event("ready")
        with gateway.ros(f"--call {count} --linger 0 --duration 60") as caller:
            caller.event("matched")
            before_ns = gateway.program.cpu_ns()
            caller.process.wait(70)
            spent = (gateway.program.cpu_ns() - before_ns) / 1e3
            answered = caller.stop()["answered"]
        device.stop()
    if answered != count:
        raise AssertionError(f"{gateway.kind} had {answered} of {count} calls answered")
    return spent / count


def to_cyclone(gateway, rate, seconds):
    """CPU per sample with Cyclone DDS as the reader."""
    count, sending, _ = options(rate, seconds, 64)
    with tempfile.TemporaryDirectory() as folder, open(f"{folder}/out", "w+") as out:
        subprocess.run(["gcc", "-O2", HERE.parent / "testkit/src/main/resources/dds-peer/cyclone.c", "-o", f"{folder}/peer", "-lddsc", "-lpthread"], check=True)
        with subprocess.Popen([f"{folder}/peer", str(gateway.domain)], stdin=subprocess.PIPE, stdout=out, text=True) as reader:
            for n in range(25):
                print(f"reader {n} rt/fmu/out/bench_{n:02} bench_msgs::msg::dds_::Bench64_ 0 0 100 0 0 -", file=reader.stdin, flush=True)
            with gateway.device(f"--delay 1000 {sending}") as device:
                device.event("start")
                spent = cpu_us(gateway, seconds + 0.1)
                device.stop()
        out.seek(0)
        return spent / sum(line.startswith("sample") for line in out)


BETWEEN_DOMAINS = """
links:
  one: { protocol: dds, domain: 1 }
  ros: { protocol: dds, domain: 0 }
routes:
  - { from: one, to: ros, topic: "/fmu/in/*", as: "/fmu/out/*" }
"""


def between_domains(gateway, size, rate, seconds):
    """XRCE ends at 64 kB, so large samples go from one DDS domain to another."""
    count, sending, receiving = options(rate, seconds, size)
    with gateway.ros(f"--sub --n 1 --reliable {receiving}") as reader, peer("ddsprobe", f"--pub --n 1 --reliable --domain 1 --delay 1000 {sending}") as writer:
        return measure(writer, [reader], gateway.program, count, rate)


@contextlib.contextmanager
def bystanders(gateway, participants=0, devices=0):
    """Participants and devices with topics of their own, and no samples."""
    with contextlib.ExitStack() as running:
        programs = [running.enter_context(gateway.ros(f"--sub --ns p{n} --duration 300")) for n in range(participants)]
        programs += [running.enter_context(gateway.device(f"--ns d{n} --key {n + 2} --duration 300")) for n in range(devices)]
        for program in programs:
            program.event("ready")
        time.sleep(1)
        yield
        for program in programs:
            program.stop()
