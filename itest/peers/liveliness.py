"""For RosToolsIT: reads two topics with a deadline or a lease for three leases, and prints every event of their QoS."""

import time

import rclpy
from rcl_interfaces.msg import ParameterEvent
from rclpy.duration import Duration
from rclpy.qos import LivelinessPolicy, QoSProfile
from std_msgs.msg import Int32

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks

SECOND = Duration(seconds=1)
events, samples = [], []


def read(name, kind, **policies):
    callbacks = SubscriptionEventCallbacks(
        deadline=lambda _: samples and events.append(f"{name}: deadline missed"),
        liveliness=lambda event: events.append(f"{name}: {'alive' if event.alive_count else 'lost'}"),
        incompatible_qos=lambda _: events.append(f"{name}: incompatible"),
    )
    qos = QoSProfile(depth=10, liveliness_lease_duration=SECOND, **policies)
    node.create_subscription(kind, name, samples.append, qos, event_callbacks=callbacks)


rclpy.init()
node = rclpy.create_node("watcher")
read("count", Int32, deadline=SECOND, liveliness=LivelinessPolicy.MANUAL_BY_TOPIC)
read("quiet", ParameterEvent, liveliness=LivelinessPolicy.AUTOMATIC)
end = time.monotonic() + 20
while len(samples) < 30 and time.monotonic() < end:
    rclpy.spin_once(node, timeout_sec=0.1)
print(*sorted(events), "samples came" if samples else "no sample came", sep="\n")
