"""What an operator's commands take, and what they cost the samples that flow meanwhile."""

import contextlib
import os
import pty
import select
import socket
import threading
import time
import tty

from flows import flow, warm
from programs import UNBOUNDED_BAUD, Gateway
from report import heading, number, row, spread

RATE = 1000


def yaml(at="udp-listen://:$PORT", routes=0):
    literal = "".join(f"  - {{ from: fc, to: ros, topic: /other/t{n}, as: /renamed/t{n} }}\n" for n in range(routes))
    return (f'links:\n  fc: {{ protocol: xrce-agent, at: "{at}" }}\n  ros: {{ protocol: dds }}\nroutes:\n{literal}'
            '  - { from: fc, to: ros, topic: "/**" }\n  - { from: ros, to: fc, topic: "/**" }\n')


class Forwarder(contextlib.AbstractContextManager):
    """Offers a device's serial stream to the gateway on a pseudo-terminal, or over TCP."""

    PORT = 8900

    def __init__(self):
        self.master, self.slave = pty.openpty()
        tty.setraw(self.slave)
        self.serial = f"serial:{os.ttyname(self.slave)}?baud={UNBOUNDED_BAUD}"
        self.tcp = f"tcp-listen://:{self.PORT}?framing=serial"
        self.wires, self.sockets, self.running = [self.master], [], True
        self.thread = threading.Thread(target=self._copy, daemon=True)

    def serve(self, device):
        self.device = os.dup(device)
        self.thread.start()

    def _copy(self):
        while self.running:
            wires = self.wires
            for ready in select.select([self.device, *wires], [], [], 0.05)[0]:
                with contextlib.suppress(OSError):
                    if data := os.read(ready, 4096):
                        os.write(self.wires[-1] if ready == self.device else self.device, data)
                    else:
                        self.wires = [wire for wire in self.wires if wire != ready] or [self.master]

    def swap(self, gateway):
        to_tcp = self.wires[-1] == self.master
        took = gateway.shell(f"sky:swap fc '{self.tcp if to_tcp else self.serial}'")
        if to_tcp:
            self.sockets.append(socket.create_connection(("127.0.0.1", self.PORT)))
            self.sockets[-1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.wires = [self.wires[-1], self.sockets[-1].fileno() if to_tcp else self.master]
        return took

    def __exit__(self, *fault):
        self.running = False
        self.thread.join()
        for connection in self.sockets:
            connection.close()
        for descriptor in (self.master, self.slave, self.device):
            os.close(descriptor)


def during(gateway, label, change, rounds, seconds=2):
    """The gap is a bound: the latest sample's latency, and one period for it and for each lost sample."""
    took, gaps, lost = [], [], 0

    def meanwhile():
        time.sleep(0.2)
        took.append(change())

    for way in ("up", "down") * rounds:
        run = flow(gateway, way, RATE, seconds, device="--depth 50", meanwhile=meanwhile)
        gaps.append(run["max"] / 1e3 + (1 + run["lost"]) * 1e3 / RATE)
        lost += run["lost"]
    row(label, spread(took), number(max(gaps)), lost)


def changes(rounds):
    heading("While 1,000 samples/s flow", "Command, ms", "Longest gap, ms", "Lost")
    with Forwarder() as forwarder, Gateway("skybridge", "serial", yaml=yaml(forwarder.serial)) as gateway:
        forwarder.serve(gateway.terminal[1])
        warm(gateway)

        def reload(routes):
            sizes = iter(range(routes, routes + 2 * rounds))
            return lambda: gateway.save(yaml(forwarder.serial, next(sizes))) and gateway.shell("sky:reload")

        during(gateway, "`sky:links`", lambda: gateway.shell("sky:links"), rounds)
        during(gateway, "Swap between serial and TCP", lambda: forwarder.swap(gateway), rounds)
        for bundle in ("transport.serial", "frame", "registry", "bridge", "shell", "xrce"):
            during(gateway, f"Update `{bundle}`", lambda: gateway.shell(f"update org.skybridge.{bundle}"), rounds)
        during(gateway, "Reload, 3 routes", reload(1), rounds)
        during(gateway, "Reload, 2,000 routes", reload(2000), rounds, seconds=3)
