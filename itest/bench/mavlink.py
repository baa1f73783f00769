#!/usr/bin/env python3
"""Runs mavprobe around mavlink-routerd and `skybridge mavlink-router`, with the same arguments and files, and prints one
JSON line for each case and router. Run it in a loopback-only namespace.

    itest/peers/ns.sh python3 itest/bench/mavlink.py [CASE...]

    udp serial                                                  CPU, about 20 s each
    unplug stuck fulltty dial restart clients datagram noise    behaviour, 5 to 25 s each

$PEERS/bin holds mavprobe and mavlink-routerd; without the latter, only the gateway runs. $ROUTERS picks one of them, and
$SECONDS_EACH (3) sets how long a CPU figure is measured. CPU is the run time of all threads, after 24,000 frames.
"""
import json, os, pty, socket, subprocess, sys, tempfile, time, tty

BIN = os.path.join(os.environ.get('PEERS', os.path.expanduser('~/peers')), 'bin')
GATEWAY = os.environ.get('GATEWAY', os.path.dirname(os.path.abspath(__file__)) + '/../../bndrun/target/skybridge/bin/skybridge')
COMMANDS = {'mavlink-router': [BIN + '/mavlink-routerd'], 'skybridge': [GATEWAY, 'mavlink-router']}
SECONDS = float(os.environ.get('SECONDS_EACH', 3))
WORK = tempfile.TemporaryDirectory()
LINE = WORK.name + '/line'
LOG = WORK.name + '/log'
started = []


def start(*argv, **options):
    started.append(subprocess.Popen([str(a) for a in argv], text=True, **options))
    return started[-1]


def probe(words):
    return start(BIN + '/mavprobe', *words.split(), stdout=subprocess.PIPE)


def router(words, conf='[General]\nReportStats=false\n'):
    """Returns once it runs, or has ended."""
    with open(WORK.name + '/main.conf', 'w') as f:
        f.write(conf)
    with open(LOG, 'w') as log:
        p = start(*COMMANDS[which], '-c', f.name, '-d', WORK.name + '/none', *words.split(), stderr=log,
                  env={**os.environ, 'SKYBRIDGE_STATE': state})
    for _ in range(3000):
        time.sleep(0.01)
        if p.poll() is not None or ('running;' if which == 'skybridge' else 'Opened') in open(LOG).read():
            break
    return p


def result(p, *keys):
    r = json.loads(p.communicate(timeout=60)[0])
    return {k: r[k] for k in keys or ('received', 'lost', 'duplicate', 'reordered', 'p50_us', 'p99_us')}


def used_us(p):
    """Reads Linux's CPU clock of the process, which still counts the threads that have ended."""
    return time.clock_gettime_ns(~p.pid << 3 | 2) / 1000


def report(case, **values):
    print(json.dumps({'case': case, 'router': which, **values}), flush=True)


def stop_all():
    for p in started:
        p.kill()
        p.wait()
    started.clear()


def new_line():
    """The near end of a pseudo-terminal, and the name of the far end."""
    master, slave = pty.openpty()
    tty.setraw(slave)
    return master, os.ttyname(slave)


def captured(count, options):
    """The writes that a probe makes."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as tap:
        tap.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 << 20)
        tap.bind(('127.0.0.1', 14001))
        tap.settimeout(3)
        probe(f'send udp::14001 --delay 0 --linger 0 --quiet {options}')
        return [tap.recv(4096) for _ in range(count)]


def paced(write, pieces, per_second, seconds):
    began = time.monotonic()
    count = int(per_second * seconds)
    for i in range(count):
        time.sleep(max(0, began + i / per_second - time.monotonic()))
        write(pieces[i % len(pieces)])
    return count


def cpu(case, source, outputs, loads):
    """The routers run at the same time and take turns, so that the host's other load falls on both.

    source(n) gives a router's input and a way to write to it. Each load is frames a second, and frames in each write.
    """
    global which, state
    pieces = {batch: captured(256, f'--rate {batch * 2000} --batch {batch} --seconds 0.128') for batch in {1} | {b for _, b in loads}}
    ports = {name: [14550 + 10 * n + i for i in range(outputs)] for n, name in enumerate(routers)}
    sinks = lambda name: [probe(f'recv udp-listen::{port} --id {255 - port % 10}/190 --seconds 60 --idle 60') for port in ports[name]]
    process, writes = {}, []
    for n, which in enumerate(routers):
        words, write = source(n)
        state = tempfile.mkdtemp(dir=WORK.name)
        process[which] = router('-t 0 ' + ' '.join(f'-e 127.0.0.1:{port}' for port in ports[which]) + ' ' + words)
        writes.append(write)
    listening = {name: sinks(name) for name in routers}
    time.sleep(0.3)
    sent = 0
    for batch in pieces:
        sent += batch * paced(lambda piece: [write(piece) for write in writes], pieces[batch], 8000 / batch, 3 / len(pieces))
    for rate, batch in loads:
        time.sleep(0.3)
        before = {name: used_us(process[name]) for name in routers}
        turns = [(write, piece) for piece in pieces[batch] for write in writes]
        frames = batch * paced(lambda turn: turn[0](turn[1]), turns, len(writes) * rate / batch, SECONDS) // len(writes)
        time.sleep(0.05)
        each = {name: (used_us(process[name]) - before[name]) / frames for name in routers}
        sent += frames
        for which in routers:
            report(case, rate=rate, frames_per_write=batch, cpu_us=round(each[which], 1), ratio=round(each[which] / each[routers[0]], 2))
    for which in routers:
        for sink in listening[which]:
            sink.terminate()
        got = min(sum(result(sink, 'received', 'duplicate').values()) for sink in listening[which])
        rss = [int(line.split()[1]) for line in open(f'/proc/{process[which].pid}/status') if line.startswith('VmRSS')][0]
        report(case, lost=sent - got, rss_kib=rss)


def udp():
    def source(n):
        sender = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        return f'127.0.0.1:{14010 + n}', lambda data: sender.sendto(data, ('127.0.0.1', 14010 + n))
    cpu('UDP to UDP', source, 1, [(1000, 1), (10000, 1)])


def serial():
    def source(n):
        master, line = new_line()
        return line + ':921600', lambda data: os.write(master, data)
    cpu('serial to three', source, 3, [(1000, 1), (1000, 4), (1000, 8), (10000, 8)])


def datagram():
    router('-e 127.0.0.1:14550 127.0.0.1:14000')
    sink = probe('recv udp-listen::14550 --expect 3200 --idle 1')
    probe('send udp::14000 --rate 3200 --seconds 1 --batch 32')
    report('datagrams of 1408 bytes', **result(sink, 'received', 'lost'))


def unplug():
    r = router('-e 127.0.0.1:14550', f'[UartEndpoint fc]\nDevice={LINE}\n')
    time.sleep(0.3)
    report('serial port absent at the start', exit=r.poll())
    stop_all()
    send = probe(f'send pty:{LINE} --rate 100 --seconds 30')
    time.sleep(0.2)
    r = router(f'-e 127.0.0.1:14550 {LINE}')
    time.sleep(0.5)
    send.terminate()
    send.wait()
    sink = probe('recv udp-listen::14550 --expect 100 --seconds 3 --idle 0.5')
    probe(f'send pty:{LINE} --rate 100 --seconds 1 --delay 0.5')
    report('serial port unplugged, and plugged in again', **result(sink, 'received', 'lost'), exit=r.poll())


def stuck():
    router('-t 5760 -e 127.0.0.1:14550 127.0.0.1:14000')
    keys = 'received', 'lost', 'max_us', 'p99_us', 'bad_crc', 'junk', 'opens'
    good = probe('recv udp-listen::14550 --expect 50000 --idle 0.5')
    slow = probe('recv tcp::5760 --expect 50000 --stall 0.2:8.5 --id 254/190 --idle 1')
    result(probe('send udp::14000 --rate 5000 --seconds 10 --size 200'), 'numbered')
    report('TCP client stops reading for 8 s', others=result(good, *keys), stuck=result(slow, *keys))


def dial():
    """The server's accept queue is full, so connecting gets no answer, as when a host is out of reach."""
    router('-e 127.0.0.1:14550 127.0.0.1:14000', '[TcpEndpoint far]\nAddress=127.0.0.1\nPort=15000\nRetryTimeout=2\n')
    sink = probe('recv udp-listen::14550 --expect 6000 --seconds 7.5 --idle 10')
    with socket.create_server(('127.0.0.1', 15000), backlog=0), socket.create_connection(('127.0.0.1', 15000), 5):
        probe('send udp::14000 --rate 1000 --seconds 6')
        report('dialled server does not answer', others=result(sink, 'received', 'lost', 'longest_gap_ms'))


def restart():
    words = '-t 5760 -e 127.0.0.1:14550 127.0.0.1:14560 127.0.0.1:14000'
    r = router(words)
    sinks = {'udp normal': probe('recv udp-listen::14550 --idle 6 --seconds 7'), 'udp server': probe('recv udp::14560 --id 254/190 --idle 6 --seconds 7'),
             'tcp': probe('recv tcp::5760 --id 253/190 --idle 6 --seconds 7')}
    probe('send udp::14000 --rate 1000 --seconds 6')
    time.sleep(1.1)
    r.kill()
    r.wait()
    router(words)
    report('killed and started at once', **{k: result(s, 'lost', 'longest_gap_ms') for k, s in sinks.items()})


def clients():
    router('127.0.0.1:14560 127.0.0.1:14000')
    a = probe('recv udp::14560 --expect 3000 --idle 1')
    time.sleep(0.5)
    b = probe('recv udp::14560 --expect 3000 --id 254/190 --idle 1')
    probe('send udp::14000 --rate 1000 --seconds 3')
    report('two clients of one UDP server, 3000 frames', a=result(a, 'received'), b=result(b, 'received'))


def noise():
    """One stray start byte before every 100th frame."""
    frames = captured(2000, '--rate 4000 --seconds 0.5 --size 28')
    master, line = new_line()
    router(f'-e 127.0.0.1:14550 {line}')
    sink = probe('recv udp-listen::14550 --expect 2000 --quiet --idle 1')
    time.sleep(0.3)
    paced(lambda data: os.write(master, data), [(b'\xfd' if i % 100 == 50 else b'') + f for i, f in enumerate(frames)], 1000, 2)
    report('20 stray bytes in 2000 frames', **result(sink, 'received', 'lost', 'other', 'junk'))


def fulltty():
    """The router's end is paced to 921600 baud, and the reader stops for 2.4 s."""
    master, line = new_line()
    router(f'127.0.0.1:14000 {line}:921600')
    with socket.create_server(('127.0.0.1', 15000)) as server:
        sink = probe('recv tcp::15000 --expect 4000 --quiet --idle 3')
        reader = server.accept()[0]
    probe('send udp::14000 --rate 1000 --seconds 4 --delay 0')
    began = time.monotonic()
    os.set_blocking(master, False)
    while time.monotonic() - began < 4.5:
        time.sleep(2.4 if 0.6 < time.monotonic() - began < 3 else 0.002)
        try:
            reader.sendall(os.read(master, 65536))
        except BlockingIOError:
            pass
    sink.terminate()
    report('serial line not read for 2.4 s', **result(sink, 'received', 'lost', 'p90_us', 'max_us', 'bad_crc', 'junk'))


routers = [name for name in os.environ.get('ROUTERS', 'mavlink-router skybridge').split() if os.path.exists(COMMANDS[name][0])]
try:
    for name in sys.argv[1:] or 'udp serial unplug stuck fulltty dial restart clients datagram noise'.split():
        for which in routers[:1] if name in ('udp', 'serial') else routers:
            state = tempfile.mkdtemp(dir=WORK.name)
            globals()[name]()
            stop_all()
finally:
    stop_all()
