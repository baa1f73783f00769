# yaml-language-server: $schema=../gateway.schema.json
# Several simulated vehicles on one port. Each gets a namespace from its UXRCE_DDS_KEY.
links:
  sim: { protocol: xrce-agent, at: "udp-listen://127.0.0.1:8888", namespace: "/uav{key}" }
  ros: { protocol: dds, domain: 0, range: localhost }
routes:
  - { from: sim, to: ros, topic: "/*/fmu/out/*" }
  - { from: ros, to: sim, topic: "/*/fmu/in/*", max_age: 200ms }
