"""Several devices on one UDP port of a new process: its CPU and allocation over the first seconds of traffic.

Usage: itest/peers/ns.sh python3 -B itest/bench/senders.py [DEVICES [SECONDS [LISTEN_ON [DISTRIBUTION]]]]
"""

import contextlib
import subprocess
import sys
from pathlib import Path

import programs
from programs import Gateway, peer

RATE, BYTES, TYPE = 1500, 184, "demo::msg::dds_::Blob_"
COUNTING = "-XX:+UnlockExperimentalVMOptions -XX:+UseEpsilonGC -XX:-UseTLAB"


def tell(program, *commands):
    for command in commands:
        before = len(program.lines)
        print(command, file=program.process.stdin, flush=True)
        program.wait_for(command, lambda: any(line.startswith("done 0") for line in program.lines[before:]))


def growth_per_sample(meter, java_options=""):
    yaml = f"links: {{ fc: {{ protocol: xrce-agent, at: 'udp-listen://{host}:$PORT' }}, ros: {{ protocol: dds }} }}"
    with Gateway("skybridge", "udp", java_options, yaml) as gateway, contextlib.ExitStack() as peers:
        gateway.program.await_running()
        ros = peers.enter_context(peer("rnode", "0", stdin=subprocess.PIPE))
        tell(ros, f"r rt/flow {TYPE} be vol 100")
        devices = []
        for key in range(1, count + 1):
            devices.append(peers.enter_context(peer("xdev", f"udp 127.0.0.1 {gateway.port}", env={"KEY": str(key)}, stdin=subprocess.PIPE)))
            tell(devices[-1], "open", "part 0 0 bin node", f"w 1 0 rt/flow {TYPE} be vol 1")
        tell(devices[0], f"pub 1 be {BYTES} 20 20", "ping")
        ros.wait_for("a sample", lambda: any(line.startswith("rx") for line in ros.lines))
        devices[0].wait_for("its last sample", lambda: "tx 1 19\n" in devices[0].lines)

        each = RATE * seconds // count
        # Reading the heap allocates too, and most of all the first time.
        _, earlier, before = (meter(gateway) for _ in range(3))
        reading = before - earlier
        for device in devices:
            tell(device, f"pub 1 be {BYTES} {each} {RATE / count}")
        devices[-1].wait_for("half of its samples", lambda: f"tx 1 {each // 2}\n" in devices[-1].lines[-50:], seconds + 60)
        halfway = meter(gateway)
        devices[-1].wait_for("its last sample", lambda: devices[-1].lines[-1] == f"tx 1 {each - 1}\n", seconds + 60)
        after = meter(gateway)
        return f"{(after - before - 2 * reading) / (each * count):.1f}, second half {2 * (after - halfway - reading) / (each * count):.1f}"


given = dict(enumerate(sys.argv))
count, seconds, host = int(given.get(1, 4)), int(given.get(2, 10)), given.get(3, "127.0.0.1")
programs.DISTRIBUTION = Path(given.get(4, programs.DISTRIBUTION))
print("us of CPU a sample:", growth_per_sample(lambda gateway: gateway.program.cpu_ns() / 1000))
print("bytes a sample:", growth_per_sample(Gateway.heap_bytes, COUNTING))
