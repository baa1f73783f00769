# yaml-language-server: $schema=../gateway.schema.json
# The gateway in PX4's role: deployed bundles reach an agent by a PX4 table.
links:
  agent: { protocol: xrce-client, at: "udp://127.0.0.1:8888", key: 2 }
routes:
  - { dds_topics: px4/dds_topics.yaml, device: local, ros: agent, namespace: /payload }
