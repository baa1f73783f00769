"""Gateways joined by Zenoh over TLS: one vehicle on a slow radio, and many on one base."""

import contextlib
import fcntl
import heapq
import os
import random
import re
import select
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path
from statistics import median

from programs import DISTRIBUTION, PEERS, Program
from report import heading, number, row

BLOB = "demo::msg::dds_::Blob_"
UPLINKS_PER_GATEWAY = 50
BASE = """links:
  fleet: { protocol: zenoh-router, at: "tls-listen://0.0.0.0:7447?ca=./ca.pem&cert=./base.pem&key=./base.key", allow: "/{name}/**" }
  ros: { protocol: dds }
routes:
  - { from: fleet, to: ros, topic: "/*/fmu/out/*" }
  - { from: ros, to: fleet, topic: "/*/fmu/in/*", max_age: MAX_AGE }
  - { from: ros, to: fleet, topic: "/*/map" }
"""
UPLINK = '  {name}: {{ protocol: zenoh-client, at: "tls://{host}:7447?name=base&ca=./ca.pem&cert=./{name}.pem&key=./{name}.key" }}\n'
ROUTES = """  - {{ from: fc, to: {name}, topic: "/fmu/out/*", as: "/{name}/fmu/out/*" }}
  - {{ from: {name}, to: fc, topic: "/{name}/fmu/in/*", as: "/fmu/in/*", max_age: MAX_AGE }}
  - {{ from: {name}, to: fc, topic: "/{name}/map", as: /map }}
"""


class Scripted(Program):
    """xdev or rnode."""

    def __init__(self, *command):
        super().__init__(*command, stdin=subprocess.PIPE)

    def do(self, *lines):
        for line in lines:
            before = len(self.lines)
            print(line, file=self.process.stdin, flush=True)
            self.wait_for(line, lambda: any(each.startswith("done") for each in self.lines[before:]))
        return self

    def ages_ms(self, since):
        """By reader."""
        ages = {}
        for words in (line.split() for line in self.lines[since:] if line.startswith("rx ")):
            ages.setdefault(words[1], []).append(float(words[5]))
        return ages


class Radio(threading.Thread):
    """Carries IP packets to 10.9.0.2, in a namespace of its own, with a rate, a delay and a loss for each way."""

    def __init__(self, far_pid, bits_per_second, delay_ms, loss):
        super().__init__(daemon=True)
        self.rate, self.delay, self.loss = bits_per_second / 8, delay_ms / 1000, loss
        self.far = ["nsenter", "-t", str(far_pid), "-n"]
        self.ends = [os.open("/dev/net/tun", os.O_RDWR) for _ in range(2)]
        for number_, end in enumerate(self.ends):
            # TUNSETIFF, with IFF_TUN and IFF_NO_PI
            fcntl.ioctl(end, 0x400454CA, struct.pack("16sH", b"radio%d" % number_, 0x1001))
        up = "ip link set lo up; ip addr add 10.9.0.{}/24 dev radio{}; ip link set radio{} up"
        subprocess.run(["sh", "-ec", f"ip link set radio1 netns {far_pid}; " + up.format(1, 0, 0)], check=True)
        subprocess.run([*self.far, "sh", "-ec", up.format(2, 1, 1)], check=True)
        self.running = True
        self.start()

    def run(self):
        chance, free, due = random.Random(1), dict.fromkeys(self.ends, 0), []
        while self.running:
            wait = max(0, due[0][0] - time.monotonic()) if due else 0.1
            for end in select.select(self.ends, [], [], wait)[0]:
                packet = os.read(end, 2048)
                if packet[0] >> 4 == 4 and packet[9] == 6:
                    free[end] = max(free[end], time.monotonic()) + len(packet) / self.rate
                    if chance.random() >= self.loss:
                        heapq.heappush(due, (free[end] + self.delay, sum(self.ends) - end, packet))
            while due and due[0][0] <= time.monotonic():
                os.write(*heapq.heappop(due)[1:])

    def close(self):
        self.running = False
        self.join()
        for end in self.ends:
            os.close(end)


class Fleet(contextlib.ExitStack):
    """A base with a ROS 2 node, and an uplink for each name. Up to 50 uplinks share a gateway and its device."""

    def start(self, names, network="127.0.0", far=(), max_age="500ms"):
        self.max_age = max_age
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.certify("ca", "")
        for name in ["base", *names]:
            self.certify(name, f"-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:{name}")
        self.base = self.gateway("base", BASE)
        self.devices, self.ports = [], []
        for port, first in enumerate(range(0, len(names), UPLINKS_PER_GATEWAY), 8888):
            own = names[first:first + UPLINKS_PER_GATEWAY]
            # No two links of one gateway may have the same address.
            links = "".join(UPLINK.format(name=name, host=f"{network}.{n}") for n, name in enumerate(own, 1))
            routes = "".join(ROUTES.format(name=name) for name in own)
            self.gateway(f"at{port}", f'links:\n  fc: {{ protocol: xrce-agent, at: "udp-listen://:{port}" }}\n{links}routes:\n{routes}', far)
            device = self.enter_context(Scripted(*far, PEERS / "bin/xdev", "udp", "127.0.0.1", port))
            self.ports.append(port)
            self.devices.append(device.do("open", "part 0 0 bin px4", f"r 1 0 rt/fmu/in/command {BLOB} be vol 100"))
        self.base.wait_for("sessions", lambda: sum(" opened" in line for line in self.base.lines) >= len(names), 60)
        self.node = self.enter_context(Scripted(PEERS / "bin/rnode", 0))
        return self

    def print_drops(self):
        for name in ["base", *(f"at{port}" for port in self.ports)]:
            links = subprocess.check_output([DISTRIBUTION / "bin/skybridge", "shell", "sky:links"], stdin=subprocess.DEVNULL, text=True,
                                            env={**os.environ, "SKYBRIDGE_STATE": str(self.folder / name)})
            drops = Counter()
            for reason, count in re.findall(r"[ ,](\w+)=(\d+)\b", links):
                drops[reason] += int(count)
            print(f"Dropped by {name}: {dict(drops)}", file=sys.stderr)

    def certify(self, name, signing):
        line = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes {signing} -subj /CN={name} -keyout {name}.key -out {name}.pem"
        subprocess.run(["openssl", *line.split()], cwd=self.folder, check=True, capture_output=True)

    def gateway(self, name, yaml, far=()):
        file = self.folder / f"{name}.yaml"
        file.write_text(yaml.replace("MAX_AGE", self.max_age))
        program = self.enter_context(Program(*far, DISTRIBUTION / "bin/skybridge", "run", file, env={"SKYBRIDGE_STATE": str(self.folder / name)}))
        program.await_running()
        return program


def ages_row(what, offered, ages):
    ages = sorted(ages)
    row(what, offered, len(ages), *(number(ages[(len(ages) - 1) * percent // 100]) if ages else "" for percent in (50, 95, 100)))


def radio(delay_ms, loss, max_age, seconds):
    """Both ways are offered several times what they carry. Commands share their way with a stream of map tiles."""
    with Fleet() as fleet:
        holder = fleet.enter_context(Program("unshare", "--net", "sh", "-c", "echo up; exec sleep 600"))
        holder.wait_for("namespace", lambda: holder.lines)
        air = Radio(holder.process.pid, 50_000, delay_ms, loss)
        fleet.callback(air.close)
        fleet.start(["uav1"], "10.9.0", air.far, max_age)
        device, = fleet.devices
        sizes = {10: 60, 11: 200, 12: 400}
        for n, size in sizes.items():
            device.do(f"w {n} 0 rt/fmu/out/t{n} {BLOB} be tl 1", f"pub {n} be {size} 100000 50")
            fleet.node.do(f"r rt/uav1/fmu/out/t{n} {BLOB} be vol 1")
        device.do(f"r 2 0 rt/map {BLOB} be vol 1")
        fleet.node.do(f"w rt/uav1/fmu/in/command {BLOB} rel vol 10", f"w rt/uav1/map {BLOB} be vol 1", "pub rt/uav1/map 400 100000 50")
        time.sleep(12)
        up, down = len(fleet.node.lines), len(device.lines)
        commands = int(2 * seconds)
        fleet.node.do(f"pub rt/uav1/fmu/in/command 56 {commands} 2")
        time.sleep(seconds + 3)
        heading(f"50 kbit/s, {delay_ms:g} ms each way, {100 * loss:g} % loss", "Offered", "Delivered", "Median age, ms", "95 %", "Oldest")
        streamed = int(50 * (seconds + 3))
        ages_row("Commands", commands, device.ages_ms(down).get("1", []))
        ages_row("Map tiles of 400 B, the same way", streamed, device.ages_ms(down).get("2", []))
        for n, size in sizes.items():
            ages_row(f"Telemetry of {size} B", streamed, fleet.node.ages_ms(up).get(f"rt/uav1/fmu/out/t{n}", []))
        fleet.print_drops()


def base(vehicles, seconds):
    """Each vehicle has a session and a certificate, sends 10 samples of 112 B a second, and gets a command a second."""
    names = [f"uav{n}" for n in range(vehicles)]
    with Fleet() as fleet:
        fleet.start(names)
        for device in fleet.devices:
            device.do(f"w 10 0 rt/fmu/out/odometry {BLOB} be tl 1", "pub 10 be 112 100000 10")
        for name in names:
            fleet.node.do(f"r rt/{name}/fmu/out/odometry {BLOB} be vol 10", f"w rt/{name}/fmu/in/command {BLOB} rel vol 10")
        fleet.node.do(*(f"match rt/{name}/fmu/in/command" for name in names))
        time.sleep(6)
        up, before_ns, began = len(fleet.node.lines), fleet.base.cpu_ns(), time.monotonic()
        for name in names:
            fleet.node.do(f"pub rt/{name}/fmu/in/command 56 {int(seconds)} 1")
        time.sleep(seconds)
        took = time.monotonic() - began
        cpu_ns, ages = fleet.base.cpu_ns() - before_ns, fleet.node.ages_ms(up)
        telemetry = [age for each in ages.values() for age in each]
        row(vehicles, len(ages), number(cpu_ns / took / 1e7), number(fleet.base.status("VmRSS") / 1024), number(len(telemetry) / took),
            number(median(telemetry)), f"{sum(len(device.ages_ms(0).get('1', [])) for device in fleet.devices)} of {vehicles * int(seconds)}")
        fleet.print_drops()
