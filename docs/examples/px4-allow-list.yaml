# yaml-language-server: $schema=../gateway.schema.json
# Only the topics of a PX4 table cross, and ROS 2 may not drive the motors.
links:
  fc:
    protocol: xrce-agent
    at: ["serial:/dev/ttyACM0?baud=921600", "tcp://127.0.0.1:5760?framing=serial"]
  ros: { protocol: dds }
routes:
  - { dds_topics: px4/dds_topics.yaml, device: fc, ros: ros }
  - { from: ros, to: fc, deny: "/**/fmu/in/actuator_*" }
