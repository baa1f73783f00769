# yaml-language-server: $schema=../gateway.schema.json
# Everything goes to ROS 2 on board; a thinned few topics go to the fleet's Zenoh router.
x-uplink: &uplink { from: fc, to: fleet, qos: { reliability: best_effort } }

links:
  fc:    { protocol: xrce-agent,   at: "serial:/dev/ttyACM0?baud=921600" }
  mcus:  { protocol: zenoh-router, at: "tcp-listen://127.0.0.1:7447" }
  fleet: { protocol: zenoh-client, at: "tcp://base.example:7447" }
  ros:   { protocol: dds, domain: 0 }
routes:
  - { from: [fc, mcus], to: ros, topic: "/**" }
  - { from: ros, to: [fc, mcus], topic: "/**" }
  - { <<: *uplink, topic: /fmu/out/vehicle_odometry, as: /uav1/odom, rate_limit: 10 }
  - { <<: *uplink, topic: "/fmu/out/battery_status{_vN}", as: "/uav1/battery{_vN}", rate_limit: 0.5 }
