# yaml-language-server: $schema=../gateway.schema.json
# PX4 on a serial port, and ROS 2 on this host. With no routes, every topic crosses.
links:
  fc:  { protocol: xrce-agent, at: "serial:/dev/ttyACM0?baud=921600" }
  ros: { protocol: dds }
