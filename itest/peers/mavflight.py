#!/usr/bin/env python3
"""Flies PX4's simulator through one gateway, which carries XRCE to ROS 2 and MAVLink to pymavlink at once.

    PYTHONPATH=$PEERS/python itest/peers/ns.sh python3 itest/peers/mavflight.py [rover]

pymavlink fetches all parameters, uploads a mission and flies it through 20 swaps and reloads, and pyulog reads the log that
the gateway collected. With `rover`, ArduPilot's simulator streams its log instead. It needs $PEERS/bin/px4-full or
ardurover-sitl, and ROS 2 in $PEERS/humble. Its status is 0 if all held.
"""
import glob, multiprocessing, os, select, shutil, socket, subprocess, sys, tempfile, time

os.environ.update(MAVLINK20='1', MAVLINK_DIALECT='ardupilotmega')
from pymavlink import DFReader, mavutil

PEERS = os.environ.get('PEERS', os.path.expanduser('~/peers'))
HOME = os.path.dirname(os.path.abspath(__file__)) + '/../../bndrun/target/skybridge'
WORK = tempfile.mkdtemp()
ENVIRONMENT = {**os.environ, 'SKYBRIDGE_STATE': WORK + '/state', 'TMPDIR': WORK}
mav = mavutil.mavlink
started = []


def start(name, *argv, **environment):
    with open(f'{WORK}/{name}.out', 'w') as out:
        started.append(subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=out, stderr=out, env={**ENVIRONMENT, **environment}))
    return started[-1]


def output(name):
    return open(f'{WORK}/{name}.out').read()


class Ground:
    """A ground station that keeps reading and beating while it waits."""

    def __init__(self, address):
        self.link = mavutil.mavlink_connection(address, source_system=255, source_component=190)
        self.beat_at = self.ping_at = self.attitude_at = self.longest_gap = 0
        self.last, self.parameters, self.reached, self.items = {}, {}, set(), []

    def until(self, what, done, seconds=60, each_second=lambda: None):
        deadline = time.monotonic() + seconds
        while not done():
            assert time.monotonic() < deadline, 'timed out waiting for ' + what
            if time.monotonic() - self.beat_at > 1:
                self.beat_at = time.monotonic()
                self.link.mav.heartbeat_send(mav.MAV_TYPE_GCS, mav.MAV_AUTOPILOT_INVALID, 0, 0, 0)
                each_second()
            # A UDP server learns the gateway's new address from the next frame, which should not be a second away.
            if time.monotonic() - self.ping_at > 0.05:
                self.ping_at = time.monotonic()
                self.link.mav.named_value_int_send(0, b'ping', 0)
            message = self.link.recv_match(blocking=True, timeout=0.05)
            if message:
                self.take(message)

    def take(self, message):
        kind = message.get_type()
        self.last[kind] = message
        if kind == 'PARAM_VALUE' and message.param_index < message.param_count:
            self.parameters[message.param_index] = message.param_id
        elif kind == 'MISSION_ITEM_REACHED':
            self.reached.add(message.seq)
        elif kind in ('MISSION_REQUEST', 'MISSION_REQUEST_INT'):
            self.link.mav.mission_item_int_send(1, 1, message.seq, mav.MAV_FRAME_GLOBAL_RELATIVE_ALT_INT, *self.items[message.seq])
        elif kind == 'ATTITUDE':
            self.longest_gap = max(self.longest_gap, time.monotonic() - self.attitude_at)
            self.attitude_at = time.monotonic()

    def command(self, number, *parameters):
        self.link.mav.command_long_send(1, 1, number, 0, *(list(parameters) + [0] * 7)[:7])

    def armed(self):
        return self.last['HEARTBEAT'].base_mode & mav.MAV_MODE_FLAG_SAFETY_ARMED

    def shell(self, *words):
        process = start('shell', HOME + '/bin/skybridge', 'shell', *words)
        self.until(words[0], lambda: process.poll() is not None)
        assert process.returncode == 0, output('shell')
        return output('shell')

    def fetch_parameters(self):
        """One request, and no asking again for what is missing."""
        self.link.mav.param_request_list_send(1, 1)
        self.until('all parameters', lambda: self.parameters and len(self.parameters) == self.last['PARAM_VALUE'].param_count)
        print(len(self.parameters), 'parameters')


def forward():
    """PX4 answers only the first address that it hears. So this stands before it, and serves the wire that came last."""
    autopilot, datagrams = socket.socket(type=socket.SOCK_DGRAM), socket.socket(type=socket.SOCK_DGRAM)
    autopilot.bind(('127.0.0.1', 14540))
    datagrams.bind(('127.0.0.1', 15000))
    servers = [socket.create_server(('127.0.0.1', port)) for port in (15001, 15002)]
    connections, senders, send = [], set(), len
    while True:
        for ready in select.select([autopilot, datagrams, *servers, *connections], [], [])[0]:
            try:
                if ready in servers:
                    connections.append(ready.accept()[0])
                    connections[-1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    send = connections[-1].sendall
                    continue
                data, sender = ready.recvfrom(65536)
                if ready is autopilot:
                    send(data)
                elif not data:
                    connections.remove(ready)
                else:
                    autopilot.sendto(data, ('127.0.0.1', 14580))
                    if ready is datagrams and sender not in senders:
                        senders.add(sender)
                        send = lambda data, to=sender: datagrams.sendto(data, to)
            except ConnectionError:
                if ready in connections:
                    connections.remove(ready)


def write_file(change):
    """Each change alters a rate limit. Every other one also starts the ground station's engine anew."""
    with open(WORK + '/next.yaml', 'w') as f:
        f.write(f'''links:
  px4: {{ protocol: xrce-agent, at: "udp-listen://:8888" }}
  ros: {{ protocol: dds }}
  fc:  {{ protocol: mavlink, at: "tcp://127.0.0.1:15001" }}
  gcs: {{ protocol: mavlink, at: "udp-listen://:14550", sniffer: {200 + change // 4} }}
types: {PEERS}/mavlink/development.xml
routes:
  - {{ from: [px4, ros], to: [px4, ros], topic: "/**" }}
  - {{ from: fc, to: gcs, messages: ATTITUDE }}
  - {{ from: fc, to: gcs, rate_limit: {5 + change} }}
  - {{ from: gcs, to: fc }}
mavlink_log: {{ folder: logs, telemetry: true }}
''')
    os.replace(WORK + '/next.yaml', WORK + '/gateway.yaml')


def start_gateway(*words):
    gateway = start('gateway', HOME + '/bin/skybridge', *words)
    for _ in range(600):
        if 'running;' in output('gateway') or gateway.poll() is not None:
            break
        time.sleep(0.1)
    assert gateway.poll() is None, output('gateway')
    return gateway


def finish(gateway, ground):
    for words in ['sky:links'], ['sky:sessions'], ['sky:doctor']:
        print(ground.shell(*words))
    gateway.terminate()
    gateway.wait()
    telemetry = mavutil.mavlink_connection(*glob.glob(WORK + '/logs/*.tlog'))
    kinds = [message.get_type() for message in iter(telemetry.recv_msg, None)]
    assert 'PARAM_REQUEST_LIST' in kinds and 'BAD_DATA' not in kinds
    print(len(kinds), 'frames in the telemetry log')


def px4():
    import pyulog
    multiprocessing.Process(target=forward, daemon=True).start()
    write_file(0)
    gateway = start_gateway('run', WORK + '/gateway.yaml')
    start('px4', PEERS + '/bin/px4-full', PX4_PARAM_NAV_RCL_ACT='0', PX4_PARAM_SDLOG_BACKEND='2',
          PX4_MAVLINK='mavlink start -u 14580 -o 14540 -r 4000000')
    start('ros', 'sh', '-c', f'. {PEERS}/humble/env.sh; PYTHONUNBUFFERED=1 exec ros2 topic echo --no-daemon --qos-reliability best_effort'
          ' --field arming_state /fmu/out/vehicle_status_v1 px4_msgs/msg/VehicleStatus')
    ground = Ground('udpout:127.0.0.1:14550')
    ground.until('a position', lambda: 'HOME_POSITION' in ground.last, 120)
    ground.fetch_parameters()

    home = ground.last['HOME_POSITION']
    at = lambda command, north, east: (command, 0, 1, 0, 0, 0, float('nan'), home.latitude + north * 90, home.longitude + east * 130, 10)
    ground.items = [at(mav.MAV_CMD_NAV_TAKEOFF, 0, 0)] + [at(mav.MAV_CMD_NAV_WAYPOINT, *place) for place in ((60, 0), (60, 60), (0, 60))] + [at(mav.MAV_CMD_NAV_LAND, 0, 0)]
    ground.link.mav.mission_count_send(1, 1, len(ground.items))
    ground.until('the upload', lambda: 'MISSION_ACK' in ground.last, 10)
    assert ground.last['MISSION_ACK'].type == mav.MAV_MISSION_ACCEPTED
    ground.until('arming', ground.armed, each_second=lambda: ground.command(mav.MAV_CMD_MISSION_START))
    ground.until('the take-off', lambda: ground.last['GLOBAL_POSITION_INT'].relative_alt > 2000)

    ground.longest_gap = 0
    for change in range(1, 21):
        ground.last.pop('COMMAND_ACK', None)
        if change % 2:
            ground.shell('sky:swap', 'fc', ['tcp://localhost:15002', 'udp://127.0.0.1:15000', 'tcp://127.0.0.1:15001'][change // 2 % 3])
        else:
            write_file(change)
            ground.shell('sky:reload')
        ground.command(mav.MAV_CMD_REQUEST_MESSAGE, mav.MAVLINK_MSG_ID_AUTOPILOT_VERSION)
        ground.until(f'the answer after change {change}', lambda: 'COMMAND_ACK' in ground.last, 3)
        assert ground.armed(), f'the mission ended before change {change}'
    print(f'20 changes in flight; the longest gap in ATTITUDE was {ground.longest_gap * 1000:.0f} ms')
    print(ground.shell('sky:echo', 'mavlink/HEARTBEAT', '-n', '1'), ground.shell('sky:hz', 'mavlink/ATTITUDE', '-n', '1'))
    ground.until('the landing', lambda: not ground.armed(), 180)
    assert {1, 2, 3} <= ground.reached, ground.reached
    states = output('ros').split('\n---\n')
    assert '1' in states and '2' in states, output('ros')
    print(len(states), 'samples of vehicle_status in ROS 2, disarmed and armed')
    finish(gateway, ground)
    log = pyulog.ULog(*glob.glob(WORK + '/logs/*.ulg'))
    assert not log.file_corruption and min(log.get_dataset('vehicle_local_position').data['z']) < -9
    print(f'pyulog: {len(log.data_list)} topics, {(log.last_timestamp - log.start_timestamp) / 1e6:.0f} s, {len(log.dropouts)} dropouts')


def rover():
    start('rover', PEERS + '/bin/ardurover-sitl', AP_PARAMS='LOG_BACKEND_TYPE=2 LOG_DISARMED=1 DDS_ENABLE=0')
    gateway = start_gateway('mavlink-router', '-c', '/dev/null', '-p', 'localhost:5760', '-l', WORK + '/logs', '-T', '127.0.0.1:14550')
    ground = Ground('udpout:127.0.0.1:14550')
    ground.until('a heartbeat', lambda: 'HEARTBEAT' in ground.last)
    ground.fetch_parameters()
    ground.until('the log', lambda: any(os.path.getsize(file) > 300_000 for file in glob.glob(WORK + '/logs/*.bin')))
    finish(gateway, ground)
    kinds = [message.get_type() for message in iter(DFReader.DFReader_binary(*glob.glob(WORK + '/logs/*.bin')).recv_msg, None)]
    assert 'PARM' in kinds and 'ATT' in kinds
    print(len(kinds), 'messages in the flight log')


try:
    rover() if sys.argv[1:] == ['rover'] else px4()
except BaseException:
    for name in glob.glob(WORK + '/*.out'):
        print(name, open(name).read()[-2500:], sep='\n')
    raise
finally:
    for process in started:
        process.terminate()
        process.wait()
    shutil.rmtree(WORK)
