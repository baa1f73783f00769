// The connection to the gateway, and the tabs of the narrow layout. PageSession.java describes the messages.

import { byId, clock, setText } from "./common.js";
import { Plots } from "./plots.js";
import { showState } from "./status.js";
import { Topics } from "./topics.js";

const RETRY_MS = 1000;
/** The gateway speaks each second. A link that has faded ends no socket, so silence must. */
const STALE_MS = 4000;
const DEAD_MS = 15000;

const socketAddress = new URL(".", location.href).href.replace(/^http/, "ws");
let socket = null;
let heardMs = 0;
let refusal = "";

const plots = new Plots(onChoice);
const topics = new Topics(plots, onChoice);

function onChoice() {
  refusal = "";
  topics.markPlotted();
  if (socket?.readyState === WebSocket.OPEN) {
    socket.send(JSON.stringify({ watch: [...plots.watched(), ...topics.watched()] }));
  }
}

const handlers = {
  topics(message) {
    topics.setList(message);
    plots.setTopics(message.topics);
  },
  state(message) {
    clock.hear(message.nowMs);
    showConnection("good", "Live", refusal);
    topics.setState(message);
    showState(message);
  },
  values: message => topics.setValues(message),
  point: message => plots.add(message),
  refused(message) {
    refusal = `The gateway refused this choice: ${message.reason}.`;
  },
};

function connect() {
  heardMs = performance.now();
  socket = new WebSocket(socketAddress, "skybridge.page");
  socket.onopen = onChoice;
  socket.onclose = reconnect;
  socket.onmessage = event => {
    heardMs = performance.now();
    const message = JSON.parse(event.data);
    handlers[message.op](message);
  };
}

function reconnect() {
  socket.onclose = socket.onmessage = null;
  socket.close();
  socket = null;
  showConnection("bad", "Reconnecting", "The gateway does not answer. Check that it is running; this page reconnects by itself.");
  setTimeout(connect, RETRY_MS);
}

function checkSilence() {
  const silentMs = performance.now() - heardMs;
  if (socket && silentMs > DEAD_MS) {
    reconnect();
  } else if (socket?.readyState === WebSocket.OPEN && silentMs > STALE_MS) {
    showConnection("warn", "Waiting", "Nothing has come from the gateway for some seconds. What you see is old.");
  }
}

function showConnection(state, word, notice) {
  byId("connection").className = `pill ${state}`;
  setText(byId("connection"), word);
  setText(byId("notice"), notice);
  byId("notice").hidden = !notice;
  document.body.classList.toggle("offline", state !== "good");
}

function showTab(name) {
  document.body.dataset.shown = name;
  for (const tab of document.querySelectorAll("nav button")) tab.ariaCurrent = String(tab.dataset.tab === name);
}

for (const tab of document.querySelectorAll("nav button")) tab.onclick = () => showTab(tab.dataset.tab);
showTab(plots.watched().length ? "plots" : "topics");
document.title = `Skybridge · ${location.host}`;
byId("address").textContent = location.host;
byId("socket-address").textContent = socketAddress.replace(/\/$/, "");
setInterval(checkSilence, 1000);
connect();
