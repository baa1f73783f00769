"""Loads other than the plain stream: real firmware, a flight log's bursts, calls, large samples, and scale."""

import collections
import contextlib
import struct
import tempfile
import time
from pathlib import Path

from flows import measure, options
from programs import HERE, PEERS, Cyclone, Program, peer

SHARED = HERE.parents[2] / "shared"
PX4_TOPICS = HERE.parent / "captures/xrce/firmware-topics.list"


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
    # A few entries are dated far outside the log.
    times = sorted(ticks.elements())
    times = times[len(times) // 20:-len(times) // 20]
    bursts = sorted(ticks.values())
    carried = [size for size in sizes.values() if 16 <= size <= 1200]
    Path(topics_file).write_text("".join(f"out log_{n} log::msg::dds_::T{n}_ {size}\n" for n, size in enumerate(carried)))
    return len(carried), round(1000 * len(times) / (times[-1] - times[0])), bursts[len(bursts) * 99 // 100]


@contextlib.contextmanager
def px4(gateway):
    """PX4's simulator as the gateway's device."""
    with tempfile.TemporaryDirectory() as folder, Program(PEERS / "bin/px4-sitl", env={
            "TMPDIR": folder, "PX4_UXRCE_DDS_PORT": str(gateway.port), "ROS_DOMAIN_ID": str(gateway.domain)}):
        yield


SUBSCRIBER = """
import time, rclpy
from px4_msgs.msg import VehicleLocalPosition, VehicleStatus
from rclpy.qos import qos_profile_sensor_data
rclpy.init()
node = rclpy.create_node("listener")
heard = []
def on_sample(message):
    if not heard:
        heard.append(print('{"event":"first","t_ns":%d}' % time.monotonic_ns(), flush=True))
for kind, topic in ((VehicleLocalPosition, "vehicle_local_position_v1"), (VehicleStatus, "vehicle_status_v1")):
    node.create_subscription(kind, "/fmu/out/" + topic, on_sample, qos_profile_sensor_data, raw=True)
rclpy.spin(node)
"""


def ros_subscriber(gateway):
    """A node of ROS 2 Humble that follows PX4's position and status."""
    return Program("sh", "-c", '. "$0" && exec /usr/bin/python3 -c "$1"', PEERS / "humble/env.sh", SUBSCRIBER, env={"ROS_DOMAIN_ID": str(gateway.domain)})


def simulator(gateway, seconds):
    """CPU per sample with PX4's simulator as the device, and a reader on each of its topics."""
    topics = [line.split()[1:3] for line in PX4_TOPICS.read_text().splitlines() if line.startswith("out ")]
    with Cyclone(gateway, topics) as reader, px4(gateway):
        reader.await_sample()
        time.sleep(8)
        before = len(reader.arrivals)
        return cpu_us(gateway, seconds) / (len(reader.arrivals) - before)


def kills(gateway, rounds):
    """Milliseconds for which the simulator's IMU is silent at DDS, each time that the gateway is killed and started."""
    with Cyclone(gateway, [("sensor_combined", "px4_msgs::msg::dds_::SensorCombined_")]) as reader, px4(gateway):
        reader.await_sample()
        for _ in range(rounds):
            time.sleep(3)
            gateway.program.kill()
            gateway.start()
            time.sleep(0.1)
            last_ns = reader.arrivals[-1]
            yield (reader.await_sample() - last_ns) / 1e6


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
    """CPU per sample with Cyclone DDS as the reader. None if the Agent leaves it unserved, as it often does."""
    _, sending, _ = options(rate, seconds, 64)
    topics = [(f"bench_{n:02}", "bench_msgs::msg::dds_::Bench64_") for n in range(25)]
    with Cyclone(gateway, topics) as reader, gateway.device(f"--delay 1000 {sending}") as device:
        device.event("start")
        spent = cpu_us(gateway, seconds + 0.1)
        device.stop()
        if not reader.arrivals and gateway.kind == "skybridge":
            raise TimeoutError("no sample reached Cyclone DDS")
        return spent / len(reader.arrivals) if reader.arrivals else None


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
