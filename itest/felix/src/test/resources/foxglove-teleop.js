// For FoxgloveClientIT: publishes as Lichtblick's Teleop panel does, until it is stopped.
const assert = require("assert");
const { parse } = require("@foxglove/rosmsg");
const { MessageWriter } = require("@foxglove/rosmsg2-serialization");
const { FoxgloveClient } = require("@foxglove/ws-protocol");
const WebSocket = require("ws");

const client = new FoxgloveClient({ ws: new WebSocket(process.argv[2], [FoxgloveClient.SUPPORTED_SUBPROTOCOL]) });
let encoding;
client.on("error", error => assert.fail(error));
client.on("status", status => assert.fail(status.message));
// A panel takes the first of the server's encodings that it knows, and JSON only if the server names none.
client.on("serverInfo", info => (encoding = info.supportedEncodings?.[0] ?? "json"));
client.on("advertise", ([{ topic, schema }]) => {
  const id = client.advertise({ topic, encoding, schemaName: "geometry_msgs/Twist" });
  const twist = { linear: { x: 1.5, y: 0, z: 0 }, angular: { x: 0, y: 0, z: NaN } };
  const payload = new MessageWriter(parse(schema, { ros2: true })).writeMessage(twist);
  setInterval(() => client.sendMessage(id, payload), 100);
});
