// Foxglove's client, subscribed to every channel. It prints how many samples it got when it is stopped.
const { FoxgloveClient } = require("@foxglove/ws-protocol");
const WebSocket = require("ws");

const client = new FoxgloveClient({ ws: new WebSocket(process.argv[2], ["foxglove.sdk.v1"]) });
let received = 0;
client.on("serverInfo", () => console.log('{"event":"ready","t_ns":0}'));
client.on("advertise", channels => channels.forEach(channel => client.subscribe(channel.id)));
client.on("message", () => received++);
process.on("SIGTERM", () => process.stdout.write(`${JSON.stringify({ received })}\n`, () => process.exit()));
