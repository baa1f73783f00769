// The plots. The address holds what they show, as in #plot=/a:x,/b:q[0]&plot=/c:z&span=30.

import { button, byId, clock, element, formatNumber, setText } from "./common.js";

const COLOURS = 8;
const DEFAULT_SPAN_S = "30";
const KEPT_MS = 300e3;
const MAX_POINTS = 200e3;
const MAX_REST_MS = 1000;
const STEP_MS = 0.001;

const encode = text => encodeURIComponent(text).replace(/%(2F|5B|5D)/g, decodeURIComponent);
const style = name => getComputedStyle(document.body).getPropertyValue(name);

/** One field's recent values. A null value is a gap. */
export class Series {
  times = [];
  values = [];

  constructor(topic, field) {
    Object.assign(this, { topic, field });
  }

  add(receivedMs, value) {
    const last = this.times.at(-1);
    // Samples that reached the gateway together have one time, and a plot needs a later one for each.
    let ms = last >= receivedMs ? last + STEP_MS : receivedMs;
    if (receivedMs < last - 5000) {
      // The gateway's clock was set back.
      this.times = [];
      this.values = [];
      ms = receivedMs;
    } else if (receivedMs < this.receivedMs || (receivedMs === this.receivedMs && value === this.latest)) {
      // Each new choice of fields starts with the newest sample again.
      return;
    } else if (ms - last > 1000 && ms - last > 10 * (last - this.times.at(-5)) / 4) {
      // A line across a silence would show values that nobody measured.
      this.times.push(last + STEP_MS);
      this.values.push(null);
    }
    this.times.push(ms);
    this.values.push(typeof value === "number" ? value : null);
    this.receivedMs = receivedMs;
    this.latest = value;
    if (this.times.length % 1000 === 0) {
      const old = Math.max(this.indexOf(ms - KEPT_MS), this.times.length - MAX_POINTS);
      this.times.splice(0, old);
      this.values.splice(0, old);
    }
  }

  /** The last point that is not after the time, or the first. */
  indexOf(ms) {
    let low = 0;
    for (let high = this.times.length - 1; low < high;) {
      const middle = (low + high + 1) >> 1;
      if (this.times[middle] <= ms) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  between(fromMs, toMs) {
    const [first, end] = [this.indexOf(fromMs), this.indexOf(toMs) + 1];
    return [this.times.slice(first, end), this.values.slice(first, end)];
  }

  /** What a pause keeps, while this one goes on. */
  copy() {
    return Object.assign(new Series(), this, { times: [...this.times], values: [...this.values] });
  }
}

export class Plots {
  /** A list of series for each plot. */
  #groups = [];
  #charts = [];
  #byTopic = new Map();
  #topics = null;
  #paused = null;
  #onChoice;

  constructor(onChoice) {
    this.#onChoice = onChoice;
    this.#readAddress();
    window.onhashchange = () => {
      this.#readAddress();
      onChoice();
    };
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.#build();
    byId("span").onchange = () => this.#choose(this.#groups);
    byId("pause").onclick = () => this.#togglePause();
    this.#frame();
  }

  watched() {
    return [...this.#byTopic].map(([topic, all]) => ({ topic, fields: all.map(series => series.field).sort() }));
  }

  add({ topic, ms, values }) {
    for (const series of this.#byTopic.get(topic) ?? []) {
      if (Object.hasOwn(values, series.field)) series.add(ms, values[series.field]);
    }
  }

  setTopics(topics) {
    this.#topics = new Map(topics.map(topic => [topic.name, topic]));
  }

  /** Null if the field is not plotted. */
  colourOf(topic, field) {
    const series = this.#find(topic, field);
    return series ? `var(${series.colour})` : null;
  }

  /** A field joins the last plot that has its topic, or else gets a new one. */
  toggle(topic, field) {
    const old = this.#find(topic, field);
    if (old) return this.#choose(this.#groups.map(group => group.filter(series => series !== old)));
    const added = new Series(topic, field);
    const home = this.#groups.findLast(group => group.some(series => series.topic === topic));
    this.#choose(home ? this.#groups.map(group => group === home ? [...group, added] : group) : [...this.#groups, [added]]);
  }

  #find(topic, field) {
    return this.#byTopic.get(topic)?.find(series => series.field === field);
  }

  #choose(groups) {
    const parts = groups.filter(group => group.length)
      .map(group => `plot=${group.map(({ topic, field }) => `${encode(topic)}:${encode(field)}`).join(",")}`);
    if (byId("span").value !== DEFAULT_SPAN_S) parts.push(`span=${byId("span").value}`);
    history.replaceState(null, "", parts.length ? `#${parts.join("&")}` : location.pathname);
    this.#readAddress();
    this.#onChoice();
  }

  /** Series that stay keep their points. What cannot be read is left out. */
  #readAddress() {
    const valuesOf = key => location.hash.slice(1).split("&").filter(part => part.startsWith(key)).map(part => part.slice(key.length));
    const byTopic = new Map();
    const read = text => {
      let topic, field;
      try {
        [topic, field] = text.split(":").map(decodeURIComponent);
      } catch {
        return [];
      }
      const others = byTopic.get(topic) ?? [];
      if (!topic || !field || others.some(series => series.field === field)) return [];
      const series = this.#find(topic, field) ?? new Series(topic, field);
      byTopic.set(topic, [...others, series]);
      return [series];
    };
    this.#groups = valuesOf("plot=").map(plot => plot.split(",").flatMap(read)).filter(group => group.length);
    this.#byTopic = byTopic;
    byId("span").value = valuesOf("span=")[0];
    byId("span").value ||= DEFAULT_SPAN_S;
    this.#build();
  }

  #togglePause() {
    this.#paused = this.#paused ? null : { ms: clock.now(), copies: new Map(this.#groups.flat().map(series => [series, series.copy()])) };
    byId("pause").ariaPressed = String(this.#paused !== null);
    byId("pause").textContent = this.#paused ? "Resume" : "Pause";
  }

  #build() {
    this.#charts.forEach(chart => chart.plot.destroy());
    this.#charts = this.#groups.map((group, n) => this.#chart(group, n));
    byId("plot-list").replaceChildren(...this.#charts.map(chart => chart.card));
    byId("plot-list").style.setProperty("--chart-height", `clamp(150px, (100dvh - 130px) / ${this.#groups.length} - 95px, min(420px, 50vw))`);
    byId("no-plots").hidden = this.#groups.length > 0;
    setText(byId("plot-count"), this.#groups.length ? String(this.#groups.length) : "");
  }

  #chart(group, n) {
    const replace = (from, ...groups) => () => this.#choose([...this.#groups.slice(0, from), ...groups, ...this.#groups.slice(n + 1)]);
    const topics = [...new Set(group.map(series => series.topic))];
    const keys = group.map((series, place) => {
      series.colour = `--series-${place % COLOURS}`;
      const label = topics.length > 1 ? `${series.topic}.${series.field}` : series.field;
      const key = button("button", () => this.toggle(series.topic, series.field), element("span.dot", label), element("span.value"));
      key.style.setProperty("--series", `var(${series.colour})`);
      key.title = "Remove from the plot";
      return key;
    });
    const area = element("div.chart");
    const note = element("p.muted.warn");
    const card = element("div.card.plot",
      element("div.row",
        element("h3", topics.join(" and ")),
        element("span",
          n > 0 && button("button", replace(n - 1, [...this.#groups[n - 1], ...group]), "Join above"),
          group.length > 1 && button("button", replace(n, ...group.map(series => [series])), "Split"),
          button("button", replace(n), "Remove"))),
      element("div.legend", ...keys), note, area);
    return { group, topics, card, area, keys, note, plot: new uPlot(options(group), [[], ...group.map(() => [])], area) };
  }

  /** Drawing takes about a quarter of the time, so that messages do not pile up behind it on a slow phone. */
  #frame() {
    const startMs = performance.now();
    const toMs = this.#paused?.ms ?? clock.now();
    this.#charts.filter(chart => chart.area.clientWidth).forEach(chart => this.#draw(chart, toMs - 1000 * byId("span").value, toMs));
    // The browser has painted this frame when it begins the next.
    requestAnimationFrame(() => {
      const restMs = Math.min(MAX_REST_MS, 3 * (performance.now() - startMs));
      setTimeout(() => requestAnimationFrame(() => this.#frame()), restMs);
    });
  }

  #draw({ group, topics, area, keys, note, plot }, fromMs, toMs) {
    const shown = group.map(series => this.#paused?.copies.get(series) ?? series);
    if (plot.width !== area.clientWidth || plot.height !== area.clientHeight) {
      plot.setSize({ width: area.clientWidth, height: area.clientHeight });
    }
    plot.setData(uPlot.join(shown.map(series => series.between(fromMs, toMs))), false);
    plot.setScale("x", { min: fromMs, max: toMs });
    const cursorMs = plot.cursor.left >= 0 ? plot.posToVal(plot.cursor.left, "x") : null;
    shown.forEach((series, n) => {
      const value = cursorMs === null ? series.latest : series.values[series.indexOf(cursorMs)];
      setText(keys[n].lastChild, formatNumber(value ?? "–"));
    });
    const absent = shown.filter(series => series.latest === null).map(({ field }) => `The latest sample has no number named ${field}.`);
    setText(note, [...topics.map(name => this.#whyEmpty(name)), ...absent].filter(Boolean).join(" "));
  }

  #whyEmpty(name) {
    const topic = this.#topics?.get(name);
    if (this.#topics && !topic?.sources.length) return `Waiting for a source of ${name}.`;
    return topic && !topic.defined && `The gateway has no definition of ${topic.type || name}.`;
  }
}

function options(group) {
  const axis = { stroke: style("--muted"), font: "11px system-ui, sans-serif", grid: { stroke: style("--line"), width: 1 }, ticks: { show: false }, gap: 4 };
  return {
    width: 300,
    height: 150,
    // Lines that snap to pixels would tremble as they scroll.
    pxAlign: 0,
    padding: [10, 14, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: false, y: false }, sync: { key: "time" } },
    scales: { x: { time: false, auto: false } },
    axes: [
      { ...axis, size: 26, gap: 8, splits: secondsBack, values: (plot, splits) => splits.map(ms => ago(plot.scales.x.max - ms)) },
      {
        ...axis,
        values: (plot, splits) => splits.map(value => String(Number(value.toPrecision(12)))),
        size: (plot, labels) => Math.max(48, 10 + 7 * Math.max(0, ...(labels ?? []).map(label => label.length))),
      },
    ],
    series: [{}, ...group.map(series => ({ stroke: style(series.colour), width: 1.5, points: { fill: style(series.colour), size: 4 } }))],
  };
}

/** The grid stands still, counted back from the right edge, and the lines move through it. */
function secondsBack(plot, axis, fromMs, toMs) {
  const parts = { 30: plot.width < 450 ? 3 : 6, 120: 4 }[byId("span").value] ?? 5;
  return Array.from({ length: parts + 1 }, (_, n) => toMs - (toMs - fromMs) * (parts - n) / parts);
}

const ago = ms => Math.round(ms) ? `−${Math.round(ms / 1000)} s` : "now";
