// Findings, links and the recorder. They have no controls, so each is drawn anew when its text changes.

import { Rates, byId, count, element, formatAge, formatBytes, formatRate, setText } from "./common.js";

const SHOWN_DEVICES = 20;
const SILENT_MS = 3000;
const RECORDER_STATES = {
  idle: ["Not recording"],
  waiting: ["Waiting for arming"],
  recording: ["Recording", "good"],
  stopping: ["Finishing the file"],
  stopped: ["Stopped"],
  failed: ["Recording failed", "bad"],
};

const linkRates = new Rates();
const deviceRates = new Rates();

const muted = text => text && element("p.muted", text);
const title = (text, state) => element(state ? `h3.dot.${state}` : "h3.dot", text);
const reasons = counts => Object.entries(counts).map(([reason, number]) => `${reason} ${number.toLocaleString("en")}`).join(", ");
const sentence = text => text.charAt(0).toUpperCase() + text.slice(1);

export function showState(state) {
  linkRates.add(state.linksMs, Object.fromEntries(state.links.flatMap(
    link => [[`${link.name} in`, link.bytesIn], [`${link.name} out`, link.bytesOut]])));
  deviceRates.add(state.nowMs, Object.fromEntries(state.devices.map(device => [`${device.link}/${device.id}`, device.samples])));

  show("findings", findings(state));
  setText(byId("finding-count"), state.allFindings ? String(state.allFindings) : "");
  show("links", state.links.length
    ? state.links.map(link => linkCard(link, state.devices.filter(device => device.link === link.name)))
    : [element("div.card", title("No links"), muted("Add one under “links” in the gateway file."))]);
  show("recorder", state.recordings.length
    ? state.recordings.map(recordingCard)
    : [element("div.card", title("Not recording"), muted("Start the gateway with --record DIR to keep every flight."))]);

  const notable = ["failed", "recording"].find(word => state.recordings.some(recording => recording.state === word));
  const [word, kind] = RECORDER_STATES[notable] ?? [""];
  Object.assign(byId("recording"), { hidden: !notable, className: `pill ${kind}`, textContent: word });
}

/** A card that is unchanged stays, so that its text can be selected and copied. */
function show(id, cards) {
  const old = [...byId(id).children];
  cards.forEach((card, n) => n >= old.length ? byId(id).append(card) : old[n].isEqualNode(card) || old[n].replaceWith(card));
  old.slice(cards.length).forEach(card => card.remove());
}

function findings({ findings, allFindings, skipped }) {
  const cards = findings.map(findingCard);
  const unlisted = findings.reduce((rest, kind) => rest - kind.count, allFindings);
  if (!cards.length) cards.push(element("div.card", title("No problem found", "good")));
  if (unlisted) cards.push(element("div.card", muted(`sky:doctor shows ${unlisted} more.`)));
  if (skipped) cards.push(element("div.card", muted(`The connection to this page was too slow for ${count(skipped, "sample")}, which the plots lack.`)));
  return cards;
}

function findingCard({ shown, count: all }) {
  const [{ code, link }] = shown;
  return element("div.card",
    element("div.row", title(code, "warn"), element("span.muted", link)),
    ...shown.flatMap(({ subject, problem, advice }, n) => [
      element("p", subject && subject !== link ? `${subject}: ${problem}` : sentence(problem)),
      advice !== shown[n + 1]?.advice && muted(advice),
    ]),
    all > shown.length && muted(`sky:doctor shows ${all - shown.length} more of this kind.`));
}

function linkCard(link, devices) {
  const flow = way => `${formatBytes(linkRates.of(`${link.name} ${way}`) ?? 0)}/s ${way}`;
  const shown = devices.slice(0, SHOWN_DEVICES);
  return element("div.card",
    element("div.row", title(link.name, { up: "good", failed: "bad" }[link.state] ?? "warn"), element("span.muted", `${link.protocol}, ${link.state}`)),
    muted(link.at),
    element("p", link.state === "up" ? `${flow("in")}, ${flow("out")}` : sentence(link.status)),
    muted(reasons(link.drops) && `Dropped: ${reasons(link.drops)}`),
    ...shown.map(device => deviceRow(device, link.protocol === "dds")),
    link.sessions > shown.length && element("p.part.muted", `sky:sessions shows ${link.sessions - shown.length} more.`),
    link.state === "up" && !link.sessions && element("p.part.muted", "Nobody is connected."));
}

/** A healthy DDS participant may be silent for long. ROS 2 calls every one "/", and its id tells a person nothing. */
function deviceRow({ link, id, name, address, silentMs }, isParticipant) {
  const rate = deviceRates.of(`${link}/${id}`);
  const silent = silentMs > SILENT_MS && !isParticipant;
  const activity = silent ? `last heard ${formatAge(silentMs)} ago` : rate ? `${formatRate(rate)} samples/s` : "connected";
  return element("div.part",
    element("div", name.length > 1 ? name : isParticipant ? "DDS participant" : id),
    element("div.row.muted", element("span", address), element("span", activity)));
}

function recordingCard({ state, file, folder, problem, topics, samples, bytes, missed, unmatched, undefined: lacking }) {
  const [word, kind] = RECORDER_STATES[state];
  const warning = text => text && element("p.muted.warn", text);
  return element("div.card",
    element("div.row", title(word, kind), element("span.muted", folder ? "black box" : "sky:record")),
    muted(file || folder),
    samples > 0 && element("p", `${count(samples, "sample")} of ${count(topics, "topic")}, ${formatBytes(bytes)}`),
    warning(sentence(problem)),
    warning(reasons(missed) && `Missed: ${reasons(missed)}`),
    warning(unmatched.length && `No topic matches ${unmatched.join(", ")}`),
    warning(lacking.length && `${count(lacking.length, "type")} without a definition, such as ${lacking[0]}`));
}
