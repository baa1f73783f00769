// Reads and writes MCAP with Foxglove's libraries, for FoxgloveTest. NODE_PATH finds them.
const assert = require("node:assert");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const { McapIndexedReader, McapStreamReader, McapWriter, TempBuffer } = require("@mcap/core");
const { loadDecompressHandlers } = require("@mcap/support");
const { parse } = require("@foxglove/rosmsg");
const { MessageReader } = require("@foxglove/rosmsg2-serialization");

const [action, file] = process.argv.slice(2);

function decode(schema, message) {
  schema.reader ??= new MessageReader(parse(Buffer.from(schema.data).toString(), { ros2: true }));
  return schema.reader.readMessage(message.data);
}

function print(channel, schema, message) {
  const plain = (_, v) => (typeof v === "bigint" ? String(v) : ArrayBuffer.isView(v) ? Array.from(v) : v);
  console.log(channel.topic, schema.name, JSON.stringify(decode(schema, message), plain));
}

async function indexed(each = print) {
  const bytes = fs.readFileSync(file);
  const reader = await McapIndexedReader.Initialize({
    decompressHandlers: await loadDecompressHandlers(),
    readable: {
      size: async () => BigInt(bytes.length),
      read: async (offset, size) => bytes.subarray(Number(offset), Number(offset + size)),
    },
  });
  console.log(reader.header.profile, String(reader.statistics.messageCount));
  for await (const record of reader.readMetadata()) console.log(record.name, ...record.metadata.keys());
  for await (const message of reader.readMessages({ validateCrcs: true })) {
    const channel = reader.channelsById.get(message.channelId);
    each(channel, reader.schemasById.get(channel.schemaId), message);
  }
}

// Compares each value with that in the JSON lines of `skybridge bag export`, and prints how many there were.
async function compare() {
  const exact = (line) => JSON.parse(line.replace(/(?<=[:,[])-?\d{16,}(?=[,\]}])/g, '"$&"'));
  const lines = new Map();
  for (const line of fs.readFileSync(process.argv[4], "utf8").trim().split("\n").map(exact)) {
    lines.set(line.topic, [...(lines.get(line.topic) ?? []), line]);
  }
  let values = 0;
  const check = (theirs, ours, path) => {
    if (typeof theirs === "object") {
      assert.deepEqual(Object.keys(theirs), Object.keys(ours), path);
      return Object.keys(theirs).forEach((key) => check(theirs[key], ours[key], `${path}.${key}`));
    }
    values++;
    const forms = typeof theirs === "number" ? [Number(ours), Math.fround(ours)] : [typeof theirs === "bigint" ? BigInt(ours) : ours];
    assert(forms.includes(theirs), `${path}: ${theirs}, not ${ours}`);
  };
  await indexed((channel, schema, message) => {
    const line = lines.get(channel.topic).shift();
    check({ time: message.logTime, value: decode(schema, message) }, { time: line.log_time, value: line.value }, channel.topic);
  });
  assert([...lines.values()].every((left) => left.length === 0));
  console.log(values, "values");
}

async function streamed() {
  const reader = new McapStreamReader({ validateCrcs: true, decompressHandlers: await loadDecompressHandlers() });
  const known = { Schema: new Map(), Channel: new Map() };
  reader.append(fs.readFileSync(file));
  for (let record; (record = reader.nextRecord()); ) {
    known[record.type]?.set(record.id, record);
    if (record.type === "Message") {
      const channel = known.Channel.get(record.channelId);
      print(channel, known.Schema.get(channel.schemaId), record);
    }
  }
}

async function write() {
  const writable = new TempBuffer();
  const packed = (compression) => ({
    compressChunk: (input) => ({ compression, compressedData: execFileSync(compression, ["-c"], { input }) }),
  });
  const bare = { chunkSize: 100, useStatistics: false, useChunkIndex: false, repeatChannels: false, repeatSchemas: false };
  const options = { chunked: { chunkSize: 100 }, plain: { useChunks: false }, zstd: packed("zstd"), lz4: packed("lz4"), bare };
  const writer = new McapWriter({ writable, ...options[process.argv[4]] });
  await writer.start({ profile: "ros2", library: "test" });
  const definition = Buffer.from("bool data");
  const schemaId = await writer.registerSchema({ name: "std_msgs/msg/Bool", encoding: "ros2msg", data: definition });
  const qos = "- history: keep_last\n  depth: 3\n  reliability: best_effort\n  durability: transient_local";
  const metadata = new Map([["offered_qos_profiles", qos]]);
  const channelId = await writer.registerChannel({ schemaId, topic: "/flag", messageEncoding: "cdr", metadata });
  for (let i = 0; i < 10; i++) {
    const logTime = 1700000000000000000n + BigInt(i);
    const data = Uint8Array.of(0, 1, 0, 0, i % 2, 0, 0, 0);
    await writer.addMessage({ channelId, sequence: i, logTime, publishTime: logTime, data });
  }
  await writer.end();
  fs.writeFileSync(file, writable.get());
}

({ indexed, compare, streamed, write })[action]();
