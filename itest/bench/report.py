"""Markdown rows, and the latency plot."""

import math
from statistics import median


def number(value):
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def spread(values):
    """The median, with the range in brackets."""
    if len(values) == 1:
        return number(values[0])
    return f"{number(median(values))} ({number(min(values))} to {number(max(values))})"


def heading(*columns):
    print("\n| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|", flush=True)


def row(*cells):
    print("| " + " | ".join(str(cell) for cell in cells) + " |", flush=True)


def versus(ours, theirs, floor=None):
    """Three cells. Each round's ratio stands for itself, since the rounds differ more than the two runs within one."""
    less = floor or [0] * len(ours)
    ratios = [(a - base) / (b - base) for a, b, base in zip(ours, theirs, less) if b is not None and b > base]
    served = [b for b in theirs if b is not None]
    beside = number(median(served)) if served else "None"
    if len(served) < len(theirs):
        beside += f", served in {len(served)} of {len(theirs)}"
    return [number(median(ours)), beside, spread(ratios) if ratios else ""]


def plot(path, title, series):
    """Latency by percentile on a logarithmic scale. `series` maps a name to a list of runs."""
    points = ("p50", "p90", "p99", "p99.9")
    colours = ("#1f77b4", "#d62728", "#7f7f7f")

    def y(micros):
        return round(290 - 80 * math.log10(max(micros, 5) / 5), 1)

    parts = ['<svg xmlns="http://www.w3.org/2000/svg" width="620" height="330" font-family="sans-serif" font-size="13">',
             '<rect width="620" height="330" fill="white"/>', f'<text x="70" y="22" font-weight="bold">{title}</text>']
    for micros in (10, 30, 100, 300, 1000, 3000):
        parts.append(f'<path d="M70 {y(micros)}H490" stroke="#ddd"/>')
        parts.append(f'<text x="64" y="{y(micros) + 4}" text-anchor="end">{micros} µs</text>')
    for index, point in enumerate(points):
        parts.append(f'<text x="{85 + 130 * index}" y="312" text-anchor="middle">{point}</text>')
    for place, (colour, (name, runs)) in enumerate(zip(colours, series.items())):
        line = " ".join(f"{85 + 130 * index},{y(median(run[point] for run in runs))}" for index, point in enumerate(points))
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2.5"/>')
        parts.append(f'<text x="500" y="{70 + 20 * place}" fill="{colour}">{name}</text>')
    path.write_text("\n".join(parts) + "\n</svg>\n")
