// For FoxgloveClientIT: subscribes to every channel, and compares each type's sample with its first vector.
const assert = require("assert");
const fs = require("fs");
const { parse } = require("@foxglove/rosmsg");
const { MessageReader } = require("@foxglove/rosmsg2-serialization");
const { FoxgloveClient } = require("@foxglove/ws-protocol");
const WebSocket = require("ws");

const [address, protocol, file] = process.argv.slice(2);
const vectors = fs.readFileSync(file, "utf8").trim().split("\n").map(line => JSON.parse(line));
const waiting = new Map(vectors.reverse().filter(({ type }) => type.includes("/msg/")).map(({ type, value }) => [type, value]));
const types = waiting.size;

/** In the vectors, what JSON cannot hold is a string, and every array is a plain one. */
function asInVectors(value) {
  if (Object.is(value, -0)) return "-0.0";
  if (typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))) return String(value);
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return Array.from(value, asInVectors);
  if (typeof value === "object") return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, asInVectors(inner)]));
  return value;
}

const ws = new WebSocket(address, [protocol]);
ws.on("open", () => assert.equal(ws.protocol, protocol));
const client = new FoxgloveClient({ ws });
const channels = new Map();
client.on("error", error => assert.fail(error));
client.on("status", status => assert.fail(status.message));
client.on("advertise", all => all.forEach(channel => channels.set(client.subscribe(channel.id), channel)));
client.on("message", ({ subscriptionId, data }) => {
  const { schema, schemaName } = channels.get(subscriptionId);
  const value = new MessageReader(parse(schema, { ros2: true })).readMessage(data);
  assert.deepEqual(asInVectors(value), waiting.get(schemaName), schemaName);
  waiting.delete(schemaName);
  if (!waiting.size) {
    console.log(`${types} types agree`);
    client.close();
  }
});
