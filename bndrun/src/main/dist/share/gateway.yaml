# yaml-language-server: $schema=/opt/skybridge/docs/gateway.schema.json
# The running gateway applies this file when it is saved. See /opt/skybridge/docs/configuration.md.
links:
  # A simulator on this host. For a device on the network, listen on 0.0.0.0.
  # For a serial port: "serial:/dev/ttyACM0?baud=921600"
  device: { protocol: xrce-agent, at: "udp-listen://127.0.0.1:8888" }
  # ROS 2 nodes on this host. For those on other hosts, add "range: subnet".
  ros: { protocol: dds }
