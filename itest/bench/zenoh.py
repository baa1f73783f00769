"""The gateway's CPU for each routed Zenoh message, beside what zenoh-pico spends to send and receive one."""

import subprocess
import time

from programs import PEERS, Gateway, Program
from report import heading, row, versus


def example(name, options):
    command = [PEERS / "zenoh-pico-1.9.0/bin" / name, "-m", "client", "-e", "tcp/127.0.0.1:7447", *options.split()]
    # With its input at an end, an example that waits for a key would spin.
    return Program("stdbuf", "-oL", *command, stdin=subprocess.PIPE)


def batched(gateway, size):
    """The publisher sends as fast as it can. The gateway's time is divided by what arrived, not by what was sent."""
    with example("z_sub_thr", "") as reader, example("z_pub_thr", f"-s {size}") as writer:
        time.sleep(2.5)
        programs = (gateway, writer, reader)
        marks = [(program.cpu_ns(), len(program.lines)) for program in programs]
        seconds = 2
        time.sleep(seconds)
        cpu_ns = [program.cpu_ns() - mark[0] for program, mark in zip(programs, marks)]
        sent, arrived = (seconds * mean_rate(program.lines[mark[1]:]) for program, mark in zip(programs[1:], marks[1:]))
        return cpu_ns[0] / arrived, cpu_ns[1] / sent + cpu_ns[2] / arrived, 100 * arrived / sent


def mean_rate(lines):
    return sum(float(line) for line in lines) / len(lines)


def unbatched(gateway):
    """Ping and pong, one message in flight. The answering side receives and sends one for every two that are routed."""
    trips = 20_000
    with example("z_pong", "") as pong:
        time.sleep(0.3)
        before_ns = gateway.cpu_ns(), pong.cpu_ns()
        with example("z_ping", f"-n {trips} -s 64 -w 0") as ping:
            ping.process.wait(120)
        return (gateway.cpu_ns() - before_ns[0]) / (2 * trips), (pong.cpu_ns() - before_ns[1]) / trips, 100


def allocation(gateway):
    """Messages delivered, and bytes allocated meanwhile."""
    with example("z_sub_thr", "") as reader, example("z_pub_thr", "-s 64"):
        time.sleep(6)
        before, lines, began = gateway.heap_bytes(), len(reader.lines), time.monotonic()
        time.sleep(10)
        allocated = gateway.heap_bytes() - before
        return (time.monotonic() - began) * mean_rate(reader.lines[lines:]), allocated


def router(java_options=""):
    gateway = Gateway("skybridge", "tcp", java_options, "links: { mcus: { protocol: zenoh-router, at: 'tcp-listen://:7447' } }\n")
    gateway.program.await_running()
    return gateway


def compare(rounds):
    heading("CPU ns per message", "Skybridge", "zenoh-pico", "Ratio", "Arrived %")
    with router() as running:
        gateway = running.program
        for size in (8, 1024):
            batched(gateway, size)
        cases = {f"{size} B, batched": lambda size=size: batched(gateway, size) for size in (8, 64, 1024)}
        for label, case in {**cases, "64 B, unbatched": lambda: unbatched(gateway)}.items():
            ours, theirs, arrived = zip(*(case() for _ in range(rounds)))
            row(label, *versus(ours, theirs), f"{min(arrived):.0f}")
