"""`skybridge bag` on a large recording: the time of `info`, launch included, and the memory of `export`.

Usage: python3 -B itest/bench/bags.py [GIGABYTES]. It needs that much room in the temporary folder.
"""

import os
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SKYBRIDGE = Path(__file__).resolve().parents[2] / "bndrun/target/skybridge/bin/skybridge"
TOPICS, PER_CHUNK, CHUNK_NS, MAGIC = 20, 40, 500_000_000, b"\x89MCAP0\r\n"


def counted(data):
    return struct.pack("<I", len(data)) + data


def record(opcode, content):
    return struct.pack("<BQ", opcode, len(content)) + content


def write(path, size):
    """As a black box has it with PX4: a chunk of 50 kB each half second, with an index for each of 20 topics."""
    body = b"\0\1\0\0" + struct.pack("<d", 1.5) + counted(b"x" * 1199 + b"\0")
    schema = record(3, b"\1\0" + counted(b"bench/msg/Note") + counted(b"ros2msg") + counted(b"float64 x\nstring text"))
    channels = b"".join(record(4, struct.pack("<HH", n, 1) + counted(b"/t%d" % n) + counted(b"cdr") + bytes(4)) for n in range(TOPICS))
    step, indexes = 31 + len(body), []
    with open(path, "wb") as file:
        file.write(MAGIC + record(1, counted(b"ros2") + counted(b"bench")) + schema + channels)
        while file.tell() < size:
            at, start = len(indexes) * CHUNK_NS, file.tell()
            messages = b"".join(record(5, struct.pack("<HIQQ", n % TOPICS, 0, at, at) + body) for n in range(PER_CHUNK))
            chunk = record(6, struct.pack("<QQQIIQ", at, at, len(messages), 0, 0, len(messages)) + messages)
            places = [record(7, struct.pack("<HIQQQQ", n, 32, at, n * step, at, (n + TOPICS) * step)) for n in range(TOPICS)]
            file.write(chunk + b"".join(places))
            offsets = b"".join(struct.pack("<HQ", n, start + len(chunk) + n * len(places[0])) for n in range(TOPICS))
            indexes.append(record(8, struct.pack("<QQQQ", at, at, start, len(chunk)) + counted(offsets)
                                  + struct.pack("<QIQQ", TOPICS * len(places[0]), 0, len(messages), len(messages))))
        file.write(record(15, bytes(4)))
        counts = counted(b"".join(struct.pack("<HQ", n, len(indexes) * PER_CHUNK // TOPICS) for n in range(TOPICS)))
        totals = record(11, struct.pack("<QHIIIIQQ", len(indexes) * PER_CHUNK, 1, TOPICS, 0, 0, len(indexes), 0, at) + counts)
        summary, groups = file.tell(), b""
        for group in schema, channels, totals, b"".join(indexes):
            groups += record(14, struct.pack("<BQQ", group[0], file.tell(), len(group)))
            file.write(group)
        file.write(groups + record(2, struct.pack("<QQI", summary, file.tell(), 0)) + MAGIC)
    return at / 1e9


def run(*words):
    """Seconds of wall clock and of CPU, and the peak of resident megabytes."""
    start = time.monotonic()
    process = subprocess.Popen([SKYBRIDGE, "bag", *map(str, words)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, words
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


with tempfile.TemporaryDirectory() as folder:
    bag = Path(folder, "large.mcap")
    seconds = write(bag, float(sys.argv[1] if sys.argv[1:] else 2) * 1e9)
    wall, cpu, _ = map(statistics.median, zip(*[run("info", bag) for _ in range(5)]))
    print(f"bag info on {bag.stat().st_size / 1e9:.1f} GB: {wall:.2f} s, {cpu:.2f} s of CPU (medians of 5)")
    for part in 0.1, 1:
        wall, cpu, memory = run("export", bag, "--topics", "/t1", "--end", seconds * part)
        print(f"bag export of one topic from {part:.0%} of it: {wall:.1f} s, {cpu:.1f} s of CPU, {memory:.0f} MB resident")
