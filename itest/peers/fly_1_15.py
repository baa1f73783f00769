"""A node built on px4_msgs 1.15. It checks hashes as px4-ros2-interface-lib does, then arms, climbs, turns and lands."""

import math
import time
from pathlib import Path

import rclpy
from ament_index_python import get_package_share_directory
from px4_msgs import msg
from rclpy.qos import qos_profile_sensor_data as QOS

NAN = float("nan")
HEIGHT, YAW = 3.0, 1.0
OFFBOARD, ARMED = 14, 2

rclpy.init()
node = rclpy.create_node("fly")
latest = {}
for kind, name in ((msg.VehicleStatus, "vehicle_status"), (msg.VehicleLocalPosition, "vehicle_local_position"),
                   (msg.BatteryStatus, "battery_status"), (msg.MessageFormatResponse, "message_format_response")):
    node.create_subscription(kind, "/fmu/out/" + name, lambda sample: latest.update({type(sample): sample}), QOS)
publishers = {kind: node.create_publisher(kind, "/fmu/in/" + name, QOS) for kind, name in (
    (msg.OffboardControlMode, "offboard_control_mode"), (msg.TrajectorySetpoint, "trajectory_setpoint"),
    (msg.VehicleAttitudeSetpoint, "vehicle_attitude_setpoint"), (msg.VehicleCommand, "vehicle_command"),
    (msg.MessageFormatRequest, "message_format_request"))}


def send(*samples):
    for sample in samples:
        publishers[type(sample)].publish(sample)


def until(what, done, often=lambda: None, seldom=lambda: None):
    end, next_often, next_seldom = time.monotonic() + 60, 0, 0
    while not done():
        now = time.monotonic()
        assert now < end, f"no {what}: {latest}"
        if now >= next_often:
            next_often = now + 0.05
            often()
        if now >= next_seldom:
            next_seldom = now + 1
            seldom()
        rclpy.spin_once(node, timeout_sec=0.02)


def own_hash(kind):
    text = Path(get_package_share_directory("px4_msgs"), "msg", kind.__name__ + ".msg").read_text()
    lines = [line.split("#")[0].split() for line in text.splitlines()]
    value = 0x811C9DC5
    for byte in "".join(" ".join(words) + "\n" for words in lines if words and "=" not in "".join(words)).encode():
        value = (value ^ byte) * 0x01000193 & 0xFFFFFFFF
    return value


def command(number, *parameters):
    values = {f"param{index + 1}": value for index, value in enumerate(parameters)}
    send(msg.VehicleCommand(command=number, target_system=1, target_component=1, source_system=1, from_external=True, **values))


def hover():
    send(msg.OffboardControlMode(position=True),
         msg.TrajectorySetpoint(position=[0.0, 0.0, -HEIGHT], velocity=[NAN] * 3, acceleration=[NAN] * 3, yaw=0.0, yawspeed=NAN))


def turn():
    # A firmware that read the angles as its quaternion would turn over.
    send(msg.OffboardControlMode(attitude=True),
         msg.VehicleAttitudeSetpoint(yaw_body=YAW, q_d=[math.cos(YAW / 2), 0.0, 0.0, math.sin(YAW / 2)], thrust_body=[0.0, 0.0, -0.52]))


def status():
    return latest[msg.VehicleStatus]


def position():
    return latest[msg.VehicleLocalPosition]


until("status", lambda: {msg.VehicleStatus, msg.VehicleLocalPosition, msg.BatteryStatus} <= latest.keys())
assert all(bytes(sample.topic_name).startswith(b"fmu/") for sample in latest.values() if hasattr(sample, "topic_name"))
for kind, name in ((msg.VehicleStatus, "out/vehicle_status"), (msg.BatteryStatus, "out/battery_status"),
                   (msg.VehicleAttitudeSetpoint, "in/vehicle_attitude_setpoint"), (msg.VehicleCommand, "in/vehicle_command")):
    asked = ("fmu/" + name).encode().ljust(50, b"\0")
    until("answer", lambda: bytes(getattr(latest.get(msg.MessageFormatResponse), "topic_name", b"")) == asked,
          seldom=lambda: send(msg.MessageFormatRequest(protocol_version=1, topic_name=list(asked))))
    assert latest[msg.MessageFormatResponse].message_hash == own_hash(kind), name
print("hashes agree")

battery = latest[msg.BatteryStatus]
print(f"battery connected={battery.connected} cells={battery.cell_count} warning={battery.warning} "
      f"volts={battery.voltage_v:.1f} filtered={battery.voltage_filtered_v:.1f} remaining={battery.remaining:.2f}")
print(f"status type={status().vehicle_type} system={status().system_id} arming={status().arming_state}")

until("offboard flight", lambda: (status().nav_state, status().arming_state) == (OFFBOARD, ARMED), hover,
      lambda: command(176, 1.0, 6.0) if status().nav_state != OFFBOARD else command(400, 1.0))
until("climb", lambda: abs(position().z + HEIGHT) < 0.3 and abs(position().vz) < 0.3, hover)
until("turn", lambda: abs(position().heading - YAW) < 0.15, turn)
print(f"flying failsafe={status().failsafe} high={-position().z > 1} checks={status().pre_flight_checks_pass}")
until("landing", lambda: status().arming_state != ARMED, seldom=lambda: status().nav_state == OFFBOARD and command(21, *[NAN] * 7))
print(f"landed reason={status().latest_disarming_reason}")
