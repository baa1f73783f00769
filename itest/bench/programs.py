"""The programs that a benchmark starts, and what can be measured of them from outside."""

import contextlib
import json
import os
import pty
import socket
import subprocess
import tempfile
import threading
import time
import tty
from pathlib import Path

HERE = Path(__file__).resolve().parent
DISTRIBUTION = HERE.parents[1] / "bndrun/target/skybridge"
PEERS = Path(os.environ["PEERS"])

# A pseudo-terminal has no line rate. This one is high enough that Skybridge's pacing never binds.
UNBOUNDED_BAUD = 100_000_000
PING = bytes.fromhex("8000000002010800000afffd02000000")


class Program(contextlib.AbstractContextManager):
    """A child process. Its JSON lines with an "event" are events, and any other JSON line is its result."""

    def __init__(self, *command, env=None, keep=(), stdin=subprocess.DEVNULL):
        self.events, self.lines, self.result = [], [], {}
        self.changed = threading.Condition()
        self.started_ns = time.monotonic_ns()
        self.process = subprocess.Popen(
            [str(word) for word in command], env={**os.environ, **(env or {})}, pass_fds=keep, text=True, errors="replace",
            stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.reader = threading.Thread(target=self._read, daemon=True)
        self.reader.start()

    def _read(self):
        for line in self.process.stdout:
            with self.changed:
                self.take(line)
                self.changed.notify_all()

    def take(self, line):
        if line.startswith('{"event"'):
            self.events.append(json.loads(line))
        elif line.startswith('{"'):
            self.result = json.loads(line)
        else:
            self.lines.append(line)

    def wait_for(self, what, found, seconds=30):
        with self.changed:
            if not self.changed.wait_for(found, seconds):
                raise TimeoutError(f"{self.process.args} gave no {what}: {self.events[-3:]} {self.lines[-3:]}")
            return found()

    def event(self, name, nth=1, seconds=30):
        """The time of the nth event of that name, in monotonic nanoseconds."""
        return self.wait_for(name, lambda: [event["t_ns"] for event in self.events if event["event"] == name][nth - 1:], seconds)[0]

    def await_running(self):
        """For Skybridge."""
        self.wait_for("'running'", lambda: any("running;" in line for line in self.lines))

    def cpu_ns(self):
        """User and kernel time of the whole process, threads that have ended included."""
        return time.clock_gettime_ns((~self.process.pid << 3) | 2)

    def set_nice(self, value):
        """On Linux each thread has its own."""
        for thread in os.listdir(f"/proc/{self.process.pid}/task"):
            with contextlib.suppress(ProcessLookupError):
                os.setpriority(os.PRIO_PROCESS, int(thread), value)

    def status(self, field):
        for line in Path(f"/proc/{self.process.pid}/status").read_text().splitlines():
            if line.startswith(field + ":"):
                return int(line.split()[1])
        raise KeyError(field)

    def stop(self):
        self.process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(8)
        self.kill()
        return self.result

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.reader.join(2)

    def __exit__(self, *fault):
        self.kill()


def peer(name, options, **more):
    return Program(PEERS / "bin" / name, *options.split(), **more)


class Cyclone(Program):
    """The test kit's Cyclone DDS peer, reading topics under /fmu/out. It notes when each sample came."""

    def __init__(self, gateway, topics):
        self.arrivals = []
        program = HERE / "target/cyclone"
        if not program.exists():
            source = HERE.parent / "testkit/src/main/resources/dds-peer/cyclone.c"
            subprocess.run(["gcc", "-O2", source, "-o", program, "-lddsc", "-lpthread"], check=True)
        super().__init__(program, gateway.domain, stdin=subprocess.PIPE)
        for n, (name, type_name) in enumerate(topics):
            print(f"reader {n} rt/fmu/out/{name} {type_name} 0 0 100 0 0 -", file=self.process.stdin, flush=True)

    def take(self, line):
        if line.startswith("sample"):
            self.arrivals.append(time.monotonic_ns())

    def await_sample(self):
        before = len(self.arrivals)
        return self.wait_for("sample", lambda: self.arrivals[before:], 60)[0]

    def __exit__(self, *fault):
        # It says goodbye at the end of its input. Otherwise Fast DDS may not serve the next one on its port.
        self.process.stdin.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(5)
        self.kill()


class Gateway(contextlib.AbstractContextManager):
    """Skybridge or the Agent on one transport. Each has a port and a domain of its own, so that both can be up at once."""

    def __init__(self, kind, transport, java_options="", yaml=""):
        """With `yaml`, Skybridge runs that file, in which $PORT stands for its devices' port."""
        self.kind, self.transport, self.yaml = kind, transport, yaml
        self.domain = ("skybridge", "agent").index(kind)
        self.port = 8888 + self.domain
        self.state = tempfile.TemporaryDirectory()
        self.env = {"SKYBRIDGE_STATE": self.state.name, "JAVA_OPTS": f"{os.environ.get('JAVA_OPTS', '')} {java_options}"}
        self.terminal = pty.openpty() if transport == "serial" else ()
        if self.terminal:
            tty.setraw(self.terminal[1])
        self.start()

    def start(self):
        ours = self.kind == "skybridge"
        if self.terminal:
            words = ["serial", "--dev", os.ttyname(self.terminal[1]), "-b", UNBOUNDED_BAUD if ours else 921600]
        else:
            words = [self.transport + "4", "-p", self.port]
        if self.yaml:
            words = ["run", self.save(self.yaml)]
        command = [DISTRIBUTION / "bin/skybridge", *words] if ours else [PEERS / "bin/MicroXRCEAgent", *words, "-v", 0]
        self.program = Program(*command, env=self.env)

    def save(self, yaml):
        file = Path(self.state.name, "gateway.yaml")
        draft = file.with_suffix(".new")
        draft.write_text(yaml.replace("$PORT", str(self.port)))
        return draft.replace(file)

    def shell(self, line):
        """Runs one command as a user would, and returns the milliseconds that it took."""
        before_ns = time.monotonic_ns()
        # Python's own timeout polls, which would round the time up.
        subprocess.run(["timeout", "60", DISTRIBUTION / "bin/skybridge", "shell", line], env={**os.environ, "SKYBRIDGE_STATE": self.state.name},
                       stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)
        return (time.monotonic_ns() - before_ns) / 1e6

    def await_ping(self):
        """Milliseconds from launch to the first answered ping. On other transports the device does the waiting."""
        if self.transport != "udp":
            return None
        with socket.socket(type=socket.SOCK_DGRAM) as asker:
            asker.settimeout(0.005)
            for _ in range(4000):
                asker.sendto(PING, ("127.0.0.1", self.port))
                with contextlib.suppress(TimeoutError):
                    asker.recv(64)
                    return (time.monotonic_ns() - self.program.started_ns) / 1e6
        raise TimeoutError(f"{self.kind} answers no ping: {self.program.lines[-3:]}")

    def device(self, options):
        line = f"--fd {self.terminal[0]}" if self.terminal else f"--port {self.port}"
        return peer("px4like", f"{options} --transport {self.transport} {line} --domain {self.domain} --sync 1", keep=self.terminal[:1])

    def ros(self, options):
        return peer("ddsprobe", f"{options} --domain {self.domain}")

    def heap_bytes(self):
        """What a JVM under the Epsilon collector has allocated since it started."""
        info = subprocess.check_output(["jcmd", str(self.program.process.pid), "GC.heap_info"], text=True)
        bottom, top = [int(address, 16) for address in info[info.rindex("[") + 1:info.rindex(")")].split(",")[:2]]
        return top - bottom

    def __exit__(self, *fault):
        self.program.kill()
        self.state.cleanup()
        for descriptor in self.terminal:
            os.close(descriptor)
