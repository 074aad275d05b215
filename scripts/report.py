#!/usr/bin/env python3
"""Turns the JSON of `spikelet_perf suite` or `sweep` into an SVG chart or a Markdown table."""

import argparse
import json
import math
import re
from dataclasses import dataclass, fields
from html import escape
from pathlib import Path
from typing import Any

COLOURS = {
    "tridiagonal": "#0072b2",
    "banded": "#d55e00",
    "spmv": "#009e73",
    "jacobi": "#e69f00",
    "lu": "#cc79a7",
    "eigen": "#56b4e9",
}
WIDTH, AXIS_START, AXIS_LENGTH, CAPTION_HEIGHT, ROW_HEIGHT = 1020, 590, 340, 36, 17


@dataclass
class Row:
    job: str
    workload: str
    ms: float
    setup_ms: float
    peer: str
    peer_ms: float
    floor_ms: float
    error: float | None
    must: float
    goal: float
    family: str = ""

    @property
    def ratio(self) -> float:
        return self.peer_ms / self.ms if self.ms > 0 else 0


@dataclass
class Family:
    job: str
    family: str
    draws: int
    measure: str
    found: dict[str, float]
    must: dict[str, float]
    goal: dict[str, float]
    missed: bool

    def written(self, pair: dict[str, float]) -> str:
        unit = "x" if self.measure == "ratio" else ""
        return (
            f"{figure(pair['mean'], unit)} / {figure(pair['worst'], unit)}" if pair["mean"] else ""
        )


def read_suite(path: Path) -> tuple[str, list[Row], list[Family]]:
    suite = json.loads(path.read_bytes())

    def read(kind: type[Any], items: list[dict[str, Any]]) -> list[Any]:
        names = {field.name for field in fields(kind)}
        return [kind(**{name: item[name] for name in names & item.keys()}) for item in items]

    return suite["device"], read(Row, suite["rows"]), read(Family, suite.get("families", []))


def figure(value: float, unit: str = "") -> str:
    if value <= 0:
        return ""
    return f"{value:.0f}{unit}" if value >= 100 else f"{value:.3g}{unit}"


def cell(text: str) -> str:
    return re.sub(r"([\\|*_`\[\]])", r"\\\1", escape(" ".join(text.split()), quote=False))


def markdown(head: str, lines: list[list[str]]) -> str:
    names = head.split("|")
    return "\n".join(f"| {' | '.join(line)} |" for line in [names, ["---"] * len(names), *lines])


def table(rows: list[Row]) -> str:
    lines = []
    for row in rows:
        lines.append(
            [
                cell(row.job),
                cell(row.workload),
                figure(row.ms),
                figure(row.setup_ms),
                figure(row.ms / row.floor_ms) if row.floor_ms else "",
                "NaN" if row.error is None else f"{row.error:.2g}",
                cell(row.peer),
                figure(row.peer_ms),
                figure(row.ratio, "x"),
                figure(row.must, "x") + (" **missed**" if row.ratio < row.must else ""),
                figure(row.goal, "x"),
            ]
        )
    return markdown("job|workload|ms|set-up ms|x floor|error|peer|peer ms|ratio|must|goal", lines)


def family_table(families: list[Family]) -> str:
    lines = []
    for family in families:
        times = "peer / ours" if family.measure == "ratio" else "ours / floor"
        found, must, goal = map(family.written, (family.found, family.must, family.goal))
        must += " **missed**" if family.missed else ""
        names = [cell(family.job), cell(family.family)]
        lines.append([*names, str(family.draws), times, found, must, goal])
    return markdown("job|family|draws|times|geometric mean / worst|must|goal", lines)


def text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(content)}</text>'


@dataclass
class Bar:
    job: str
    name: str
    beside: str
    value: float
    must: float
    label: str
    worst: float = 0


def panel(top: int, caption: str, unit: str, bars: list[Bar]) -> tuple[list[str], int]:
    """The parts of a chart on a logarithmic axis, and where it ends."""
    values = [1.0, *(x for bar in bars for x in (bar.value, bar.must, bar.worst) if x > 0)]
    low, high = math.floor(math.log2(min(values))), math.floor(math.log2(max(values))) + 1
    start = top + CAPTION_HEIGHT
    bottom = start + ROW_HEIGHT * len(bars)

    def x_of(value: float) -> float:
        return AXIS_START + AXIS_LENGTH * (math.log2(value) - low) / (high - low)

    parts = [text(10, top + 12, caption)]
    for power in range(low, high + 1):
        x = x_of(2.0**power)
        stroke = "#ddd" if power else "#333"
        parts.append(f'<path d="M{x:.0f} {start}V{bottom}" stroke="{stroke}"/>')
        parts.append(text(x, start - 6, figure(2.0**power, unit), 'text-anchor="middle"'))
    for number, bar in enumerate(bars):
        y = start + ROW_HEIGHT * (number + 0.5)
        colour = COLOURS.get(bar.job, "#888")
        if number == 0 or bars[number - 1].job != bar.job:
            parts.append(text(10, y + 4, bar.job, f'font-weight="bold" fill="{colour}"'))
        parts.append(text(86, y + 4, bar.name))
        parts.append(text(AXIS_START - 8, y + 4, bar.beside, 'text-anchor="end" fill="#666"'))
        path = f"M{x_of(1):.1f} {y}H{x_of(bar.value):.1f}"
        parts.append(f'<path d="{path}" stroke="{colour}" stroke-width="11"/>')
        if bar.must > 0:
            parts.append(f'<path d="M{x_of(bar.must):.1f} {y - 7}v14" stroke="black"/>')
        if bar.worst > 0:
            place = f'cx="{x_of(bar.worst):.1f}" cy="{y}"'
            parts.append(f'<circle {place} r="3" fill="white" stroke="black"/>')
        parts.append(text(x_of(max(bar.value, bar.must, bar.worst, 1)) + 7, y + 4, bar.label))
    return parts, bottom + 12


def chart(title: str, *panels: tuple[str, str, list[Bar]]) -> str:
    parts, bottom = [text(10, 22, title, 'font-size="15"')], 28
    for caption, unit, bars in panels:
        if bars:
            more, bottom = panel(bottom, caption, unit, bars)
            parts += more
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom}" '
        'font-family="sans-serif" font-size="11">'
    )
    return "\n".join([head, '<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>"])


def suite_chart(device: str, rows: list[Row]) -> str:
    bars = [
        Bar(row.job, row.workload, row.peer, row.ratio, row.must, figure(row.ratio, "x"))
        for row in rows
        if row.ratio > 0
    ]
    caption = "Longer is better. A tick marks the least ratio that the project allows."
    return chart(f"The peer's time over Spikelet's: {device}", (caption, "x", bars))


def sweep_chart(device: str, rows: list[Row], families: list[Family]) -> str:
    def bars(measure: str) -> list[Bar]:
        return [
            Bar(
                family.job,
                family.family,
                peers(family) if measure == "ratio" else "the floor",
                family.found["mean"],
                family.must["mean"],
                family.written(family.found),
                family.found["worst"],
            )
            for family in families
            if family.measure == measure and family.found["mean"]
        ]

    def peers(family: Family) -> str:
        own = (row for row in rows if (row.job, row.family) == (family.job, family.family))
        return ", ".join(sorted({row.peer for row in own if row.peer}))

    key = "The bar is the geometric mean, the tick its target, and the dot the worst draw."
    return chart(
        f"Random shapes: {device}",
        (f"The peer's time over Spikelet's: further right is better. {key}", "x", bars("ratio")),
        (
            "Spikelet's time over a copy of its inputs and outputs: shorter is better.",
            "",
            bars("floor"),
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("form", choices=["chart", "table", "families"])
    parser.add_argument("suite", type=Path, help="a file from spikelet_perf --json")
    arguments = parser.parse_args()
    try:
        device, rows, families = read_suite(arguments.suite)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        parser.error(f"{arguments.suite} cannot be read as the suite's JSON: {error!r}")
    if arguments.form == "chart":
        print(sweep_chart(device, rows, families) if families else suite_chart(device, rows))
    elif arguments.form == "table":
        print(table(rows))
    elif families:
        print(family_table(families))
    else:
        parser.error(f"{arguments.suite} has no families: it must come from spikelet_perf sweep")


if __name__ == "__main__":
    main()
