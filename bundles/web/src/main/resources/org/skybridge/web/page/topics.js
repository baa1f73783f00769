// The list of topics. Only a topic that is open gets values.

import { Rates, button, byId, clock, count, element, formatAge, formatNumber, formatRate, setChildren, setText } from "./common.js";

const MAX_SHOWN = 300;
/** Values older than this say their age. */
const OLD_MS = 3000;

export class Topics {
  #plots;
  #onChoice;
  #list = [];
  #leftOut = 0;
  #rates = new Rates();
  /** The names that have had a sample. They are listed first, since PX4 has more silent topics than busy ones. */
  #heard = new Set();
  /** By name. A row is made when it is first shown. */
  #rows = new Map();

  constructor(plots, onChoice) {
    this.#plots = plots;
    this.#onChoice = onChoice;
    byId("search").oninput = () => this.#show();
  }

  watched() {
    return [...this.#rows].filter(([, row]) => row.node.open).map(([topic]) => ({ topic, fields: [] }));
  }

  /** It is shown with the state, which follows at once. */
  setList({ topics, leftOut }) {
    const order = new Intl.Collator("en", { numeric: true });
    this.#list = topics.sort((a, b) => order.compare(a.name, b.name));
    this.#leftOut = leftOut;
  }

  setState({ nowMs, samples }) {
    // Ids do not outlive a connection.
    this.#rates.add(nowMs, Object.fromEntries(this.#list.map(({ id, name }) => [name, samples[id]])));
    // An open topic stays where it is, under the user's eyes.
    const heard = this.#list.filter(({ id, name }) => samples[id] > 0 && !this.#rows.get(name)?.node.open);
    heard.forEach(({ name }) => this.#heard.add(name));
    this.#show();
  }

  setValues({ topic, ms, rows, problem }) {
    const row = this.#rows.get(topic);
    if (!row) return;
    const fields = new Map(rows.map(([path, , numeric]) => [path, row.fields.get(path) ?? this.#field(topic, path, numeric)]));
    for (const [path, value] of rows) setText(fields.get(path).lastChild, formatNumber(value));
    setChildren(row.values, [...fields.values()]);
    Object.assign(row, { fields, ms, problem });
    this.#describe(row);
  }

  markPlotted() {
    for (const [topic, row] of this.#rows) row.fields.forEach((node, path) => this.#mark(node, topic, path));
  }

  #mark(node, topic, path) {
    if (node.localName !== "button") return;
    const colour = this.#plots.colourOf(topic, path);
    node.ariaPressed = String(colour !== null);
    node.style.setProperty("--series", colour);
  }

  #field(topic, path, numeric) {
    const parts = [element("span.path", path), element("span.value")];
    const node = numeric ? button("button.field", () => this.#plots.toggle(topic, path), ...parts) : element("div.field", ...parts);
    this.#mark(node, topic, path);
    return node;
  }

  #show() {
    const words = byId("search").value.toLowerCase().split(/\s+/);
    const found = this.#list.filter(({ name, type }) => words.every(word => `${name} ${type}`.toLowerCase().includes(word)));
    found.sort((a, b) => this.#heard.has(b.name) - this.#heard.has(a.name));
    const shown = new Map(found.slice(0, MAX_SHOWN).map(topic => [topic.name, this.#row(topic)]));
    // An open topic is still open when it shows again, after another search or a restart of the gateway.
    this.#rows = new Map([...[...this.#rows].filter(([, row]) => row.node.open), ...shown]);
    const nodes = heard => [...shown].filter(([name]) => this.#heard.has(name) === heard).map(([, row]) => row.node);
    setChildren(byId("topic-list"), nodes(true));
    setChildren(byId("silent-list"), nodes(false));
    byId("silent-title").hidden = !byId("silent-list").firstChild;
    byId("no-topics").hidden = this.#list.length > 0;
    setText(byId("topic-note"), [
      this.#list.length && !found.length && "No topic has these words in its name or type.",
      found.length > MAX_SHOWN && `Search to see the other ${count(found.length - MAX_SHOWN, "topic")}.`,
      this.#leftOut && `The gateway has ${count(this.#leftOut, "further topic")}, too many to list.`,
    ].filter(Boolean).join(" "));
  }

  #row(topic) {
    const row = Object.assign(this.#rows.get(topic.name) ?? this.#newRow(topic.name), { topic });
    this.#describe(row);
    return row;
  }

  #newRow(name) {
    const split = name.lastIndexOf("/") + 1;
    const title = element("span", element("span.folder", name.slice(0, split)), element("wbr"), element("span.name", name.slice(split)));
    const row = { rate: element("span.muted"), about: element("p.muted"), note: element("p.muted.warn"), values: element("div.fields"), fields: new Map() };
    row.node = element("details.topic", element("summary.row", title, row.rate), row.about, row.note, row.values);
    row.node.ontoggle = this.#onChoice;
    return row;
  }

  #describe(row) {
    const { name, type, sources } = row.topic;
    const rate = this.#rates.of(name);
    setText(row.rate, !sources.length ? "no source" : rate ? `${formatRate(rate)} Hz` : rate === 0 && this.#heard.has(name) ? "quiet" : "");
    const hint = !this.#plots.watched().length && row.values.querySelector("button") ? ". Tick a number to plot it." : "";
    setText(row.about, [type || "No type", sources.length && `from ${sources.join(" and ")}`].filter(Boolean).join(" ") + hint);
    const ageMs = clock.now() - row.ms;
    setText(row.note, [
      row.ms === undefined && "Waiting for a sample.",
      row.problem && `Not decoded: ${row.problem}.`,
      ageMs > OLD_MS && `Last sample ${formatAge(ageMs)} ago.`,
    ].filter(Boolean).join(" "));
  }
}
