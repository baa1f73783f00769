"""The gateway's CPU for each converted sample, beside that for the same device's sample with no definitions at all."""

import contextlib
import time
from pathlib import Path

from flows import options
from programs import PEERS, Gateway
from report import heading, row, versus

RATE = 5000
FORWARDING = """
links:
  fc:  { protocol: xrce-agent, at: 'udp-listen://127.0.0.1:$PORT' }
  ros: { protocol: dds }
"""
CONVERTING = FORWARDING.replace("$PORT' }", f"$PORT', types: '{PEERS}/px4_msgs/1.17' }}") + f"types: '{PEERS}/px4_msgs/1.15'\n"

# The largest report and the largest command that differ: each as 1.17 has it, and as 1.15 does.
TOPICS = {
    "up": ("out vehicle_local_position_v1 px4_msgs::msg::dds_::VehicleLocalPosition_ 216",
           "out vehicle_local_position px4_msgs::msg::dds_::VehicleLocalPosition_ 200"),
    "down": ("in arming_check_reply_v1 px4_msgs::msg::dds_::ArmingCheckReply_ 227",
             "in arming_check_reply px4_msgs::msg::dds_::ArmingCheckReply_ 226"),
}


def cost(gateway, way, converting, seconds):
    """Microseconds for each sample. The peers cannot check converted bytes, so only their number counts."""
    before = len(gateway.program.lines)
    # Another limit makes the gateway log that it has applied the file.
    gateway.save((CONVERTING if converting else FORWARDING) + f"max_age: {501 + before}ms\n")
    gateway.program.wait_for("reload", lambda: any("Applied" in line for line in gateway.program.lines[before:]))
    tables = [Path(gateway.state.name, name) for name in ("device", "ros")]
    tables[0].write_text(TOPICS[way][0])
    tables[1].write_text(TOPICS[way][converting])
    count, sending, receiving = options(RATE, seconds, 64)
    device, ros = f"--topics {tables[0]} --no-replier", f"--topics {tables[1]}"
    with contextlib.ExitStack() as running:
        up = way == "up"
        receiver = running.enter_context(gateway.ros(f"{ros} --sub {receiving}") if up else gateway.device(f"{device} {receiving}"))
        receiver.event("ready")
        sender = running.enter_context(gateway.device(f"{device} --delay 700 {sending}") if up else gateway.ros(f"{ros} --pub {sending}"))
        sender.event("start")
        before_ns = gateway.program.cpu_ns()
        sender.event("done", seconds=seconds + 60)
        time.sleep(0.1)
        cpu_ns = gateway.program.cpu_ns() - before_ns
        sender.stop()
        received = receiver.stop()["received"]
    if received < 0.9 * count:
        raise AssertionError(f"{received} of {count} samples arrived: {gateway.program.lines[-5:]}")
    return cpu_ns / 1e3 / count


def compare(rounds, seconds):
    heading("CPU µs per sample", "Converted", "Forwarded", "Ratio")
    with Gateway("skybridge", "udp", yaml=FORWARDING) as gateway:
        gateway.program.await_running()
        for way, label in ("up", "Local position, to ROS"), ("down", "Arming check reply, to the device"):
            cost(gateway, way, True, 1)
            runs = [(cost(gateway, way, True, seconds), cost(gateway, way, False, seconds)) for _ in range(rounds)]
            row(label, *versus(*zip(*runs)))
