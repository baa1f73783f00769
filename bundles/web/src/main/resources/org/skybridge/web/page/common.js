// What the parts of the page share. Text from the gateway enters the document only as text nodes.

export const byId = id => document.getElementById(id);

/** `what` is a tag with its classes, such as "p.muted". Children that are null, false or empty are left out. */
export function element(what, ...children) {
  const [tag, ...classes] = what.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  made.append(...children.filter(Boolean));
  return made;
}

export function button(what, onClick, ...children) {
  return Object.assign(element(what, ...children), { type: "button", onclick: onClick });
}

/** Leaves a node alone if it has the text already, so that a selection in it stays. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Makes these the node's children. Those that are in place are not moved, and so keep the focus. */
export function setChildren(node, children) {
  const wanted = new Set(children);
  [...node.children].filter(child => !wanted.has(child)).forEach(child => child.remove());
  let next = node.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else node.insertBefore(child, next);
  }
}

export function formatNumber(value) {
  if (typeof value !== "number" || Number.isInteger(value)) return String(value);
  // Seven places tell a latitude to a centimetre.
  return Math.abs(value) < 1e-4 ? value.toExponential(3) : String(Number(value.toFixed(7)));
}

export function formatBytes(bytes) {
  const step = Math.min(3, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${Number((bytes / 1000 ** step).toFixed(step ? 1 : 0))}\u00a0${["B", "kB", "MB", "GB"][step]}`;
}

export const formatRate = perSecond => perSecond.toFixed(perSecond < 9.95 ? 1 : 0);

export const formatAge = ms => ms < 120e3 ? `${Math.round(ms / 1e3)} s` : `${Math.round(ms / 60e3)} min`;

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** Turns totals into rates over the last few seconds. */
export class Rates {
  #readings = [];

  add(ms, totals) {
    this.#readings = [...this.#readings.filter(old => old.ms < ms).slice(-4), { ms, totals }];
  }

  /** Null until there are two readings. A total that fell has started again, as after a reboot. */
  of(key) {
    const last = this.#readings.at(-1);
    let first = last;
    for (const earlier of this.#readings.slice(0, -1).reverse()) {
      if (!(earlier.totals[key] <= first.totals[key])) break;
      first = earlier;
    }
    return first === last ? null : (last.totals[key] - first.totals[key]) * 1000 / (last.ms - first.ms);
  }
}

let offsetMs = null;

/** The gateway's clock, which need not agree with this computer's. */
export const clock = {
  now: () => performance.now() + (offsetMs ?? 0),

  /** The quickest message tells the time best. A much slower one means that a clock was set. */
  hear(gatewayMs) {
    const offset = gatewayMs - performance.now();
    if (offsetMs === null || offset > offsetMs || offset < offsetMs - 5000) offsetMs = offset;
  },
};
