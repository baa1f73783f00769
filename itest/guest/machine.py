"""An emulated machine with no network, its USB serial adapters, and the programs that run in it."""

import json
import re
import socket
import subprocess
import threading

import image

QEMU = {
    "arm64": ("qemu-system-aarch64 -M virt -cpu cortex-a72", "ttyAMA0"),
    "amd64": ("qemu-system-x86_64 -M q35", "ttyS0"),
    "armhf": ("qemu-system-arm -M virt,highmem=off -cpu cortex-a15", "ttyAMA0"),
}
PORTS = 12
# By the host's clock. A gateway takes minutes to start on a busy host.
PATIENCE_S = 900

# The guest runs this, and so gives the host a shell on the first port.
CONTROL = """#!/bin/sh
until [ -e /dev/vport*p1 ]; do sleep 1; done
exec <>"$(echo /dev/vport*p1)" >&0 2>&0
echo control
exec sh
"""


class Lines:
    """This end of a socket pair, whose other end is a program's input and output."""

    def __init__(self):
        self.near, self.far = socket.socketpair()
        self.seen, self.position, self.ended = [], 0, False
        self.changed = threading.Condition()
        threading.Thread(target=self.gather, daemon=True).start()

    def gather(self):
        for line in self.near.makefile(errors="replace"):
            with self.changed:
                self.seen.append(line.rstrip())
                self.changed.notify_all()
        with self.changed:
            self.ended = True
            self.changed.notify_all()

    def send(self, line):
        self.near.sendall(line.encode() + b"\n")

    def expect(self, pattern, seconds=PATIENCE_S):
        """Returns the lines that have not been read yet, up to and with the first that matches."""

        def found():
            return next((i + 1 for i in range(self.position, len(self.seen)) if re.search(pattern, self.seen[i])), 0)

        with self.changed:
            self.changed.wait_for(lambda: found() or self.ended, seconds)
            start, end = self.position, found()
            assert end, f"no line matches '{pattern}'; the last were {self.seen[-5:]}"
            self.position = end
            return self.seen[start:end]


class Machine:
    """Each of `adapters` is the serial number of an FTDI, and `cables` has the far end of its line by that number.

    With `own_clock`, a nanosecond passes for each instruction. All timeouts in the guest then hold as on a 1 GHz
    processor, however slow the host is. The cables then lead back into the guest, so that the devices have that clock too.
    """

    def __init__(self, architecture, root, init, adapters, own_clock):
        program, console = QEMU[architecture]
        self.folder = root.parent
        self.options, self.sockets = program.split(), []
        self.options += ["-m", "1024", "-nodefaults", "-nic", "none", "-display", "none", "-no-reboot"]
        self.options += ["-serial", f"file:{self.folder}/console.log", "-append", f"console={console} quiet panic=-1"]
        self.options += ["-trace", "usb_serial_handle_control", "-D", self.folder / "usb.log"]
        self.options += ["-device", "qemu-xhci", "-device", "virtio-serial-pci", *image.pack(root, init)]
        if own_clock:
            self.options += ["-icount", "shift=0"]

        self.monitor = Lines()
        self.options += ["-mon", f"{self.chardev('monitor', self.monitor.far)},mode=control"]
        self.free = [(Lines(), number) for number in range(1, PORTS + 1)]
        for lines, number in self.free:
            self.port(number, lines.far)
        self.cables = {}
        for number, name in enumerate(adapters, PORTS + 1):
            near, far = socket.socketpair()
            self.chardev(name, near)
            self.cables[name] = self.port(number, far) if own_clock else far

        descriptors = [each.fileno() for each in self.sockets]
        self.qemu = subprocess.Popen([str(word) for word in self.options], stdin=subprocess.DEVNULL, pass_fds=descriptors)
        for each in self.sockets:
            each.close()
        self.shell = self.free.pop(0)[0]

    def chardev(self, name, end):
        self.sockets.append(end)
        self.options += ["-chardev", f"socket,id={name},fd={end.fileno()}"]
        return f"chardev={name}"

    def port(self, number, end):
        """Returns the port's path, as a word for the guest's shell."""
        self.options += ["-device", f"virtserialport,nr={number},{self.chardev(f'port{number}', end)}"]
        return f"$(echo /dev/vport*p{number})"

    def __enter__(self):
        return self

    def __exit__(self, *fault):
        self.qemu.kill()
        self.qemu.wait()

    def await_shell(self):
        self.command("qmp_capabilities")
        # What is sent before the guest opens the port is lost.
        self.shell.expect("^control$")

    def command(self, name, **arguments):
        self.monitor.send(json.dumps({"execute": name, "arguments": arguments}))
        answer = self.monitor.expect('^{"(return|error)"')[-1]
        assert "return" in json.loads(answer), answer

    def plug(self, name):
        self.command("device_add", driver="usb-serial", id=name, chardev=name, serial=name, **{"always-plugged": True})

    def unplug(self, name):
        self.command("device_del", id=name)

    def modem_lines(self):
        """Each level that a driver has given DTR or RTS so far: True for up. The value's high byte says which lines it sets."""
        values = re.findall(r"control 0x4001, value 0x(\w+)", (self.folder / "usb.log").read_text())
        return [int(value, 16) & 3 == int(value, 16) >> 8 for value in values]

    def sh(self, script, status=0):
        self.shell.send(f'({script}\n) </dev/null; printf "\\nstatus %d\\n" $?')
        *output, last = self.shell.expect(r"^status \d+$")
        output = "\n".join(output).strip()
        assert last == f"status {status}", f"{script}\n{output}\n{last}"
        return output

    def until(self, condition):
        self.sh(f"for i in $(seq 120); do {condition} && exit; sleep 0.5; done; exit 1")

    def start(self, program):
        lines, number = self.free.pop(0)
        self.sh(f"(exec <>$(echo /dev/vport*p{number}) >&0 2>&0; echo started; exec env {program}) &")
        lines.expect("^started$")
        return lines
