"""Several senders on one UDP port of a new process: its CPU and allocation over the first seconds of traffic.

Usage: itest/peers/ns.sh python3 -B itest/bench/senders.py devices|publishers [COUNT [SECONDS [DISTRIBUTION]]]
"""

import contextlib
import subprocess
import sys
import time
from pathlib import Path

import programs
from programs import Gateway, peer

RATE, BYTES, TOPIC = 1500, 184, "rt/flow demo::msg::dds_::Blob_ be vol 100"
COUNTING = "-XX:+UnlockExperimentalVMOptions -XX:+UseEpsilonGC -XX:-UseTLAB"


def tell(program, *commands):
    for command in commands:
        before = len(program.lines)
        print(command, file=program.process.stdin, flush=True)
        program.wait_for(command, lambda: any(line.startswith("done 0") for line in program.lines[before:]))
    return program


def growth_per_sample(meter, java_options=""):
    with Gateway("skybridge", "udp", java_options) as gateway, contextlib.ExitStack() as peers:
        def device(key, role):
            program = peer("xdev", f"udp 127.0.0.1 {gateway.port}", env={"KEY": str(key)}, stdin=subprocess.PIPE)
            return tell(peers.enter_context(program), "open", "part 0 0 bin node", f"{role} 1 0 {TOPIC}")

        def node(role):
            return tell(peers.enter_context(peer("rnode", "0", stdin=subprocess.PIPE)), f"{role} {TOPIC}")

        gateway.program.await_running()
        if kind == "devices":
            senders, publish = [device(key + 1, "w") for key in range(count)], "pub 1 be"
            reader = tell(node("r"), "match rt/flow")
        else:
            reader = device(1, "r")
            senders, publish = [tell(node("w"), "match rt/flow") for _ in range(count)], "pub rt/flow"

        # Reading the heap allocates too, and most of all the first time.
        _, earlier, before = (meter(gateway) for _ in range(3))
        marks = [(before, len(reader.lines))]
        for sender in senders:
            tell(sender, f"{publish} {BYTES} {RATE * (seconds + 60)} {RATE / count}")
        for half in (1, 2):
            time.sleep(seconds / 2)
            marks.append((meter(gateway) - half * (before - earlier), len(reader.lines)))
        whole, late = ((marks[2][0] - start[0]) / (marks[2][1] - start[1]) for start in marks[:2])
        return f"{whole:.1f}, and {late:.1f} in the second half, of {marks[2][1] - marks[0][1]} samples"


given = dict(enumerate(sys.argv))
kind, count, seconds = given.get(1), int(given.get(2, 4)), int(given.get(3, 10))
if kind not in ("devices", "publishers"):
    sys.exit(__doc__)
programs.DISTRIBUTION = Path(given.get(4, programs.DISTRIBUTION))
print("us of CPU a sample:", growth_per_sample(lambda gateway: gateway.program.cpu_ns() / 1000))
print("bytes a sample:", growth_per_sample(Gateway.heap_bytes, COUNTING))
