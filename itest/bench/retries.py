"""When a run is repeated. Its figures never decide that."""

import os
import sys
import time
from pathlib import Path

from programs import Gateway

TRIES = int(os.environ.get("TRIES", 3))
MOST_STOLEN = 0.02


def stolen_seconds():
    """The time for which the hypervisor has kept this machine's cores waiting."""
    return int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")


def undisturbed(run, tries=TRIES):
    """The first try during which the hypervisor took little, or else the one during which it took least."""
    results = []
    for _ in range(tries):
        stolen, began = stolen_seconds(), time.monotonic()
        result = run()
        share = (stolen_seconds() - stolen) / (time.monotonic() - began)
        if share < MOST_STOLEN:
            return result
        results.append((share, result))
    share, result = min(results, key=lambda tried: tried[0])
    print(f"The hypervisor took {share:.0%} of a core during a run that counts.", file=sys.stderr)
    return result


def unstalled(run, subject):
    """An Agent that has stopped serving gets a second try in a new process. Skybridge gets none."""
    try:
        return run(subject)
    except TimeoutError as stall:
        if getattr(subject, "kind", subject) != "agent":
            raise
        print(f"The Agent is started again: {stall}", file=sys.stderr)
        if isinstance(subject, Gateway):
            subject.program.kill()
            subject.start()
        return run(subject)
