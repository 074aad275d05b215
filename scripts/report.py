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
WIDTH, AXIS_START, AXIS_LENGTH, TOP, ROW_HEIGHT = 980, 590, 340, 64, 17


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


def read_suite(path: Path) -> tuple[str, list[Row], list[Family]]:
    suite = json.loads(path.read_bytes())

    def read(kind: type[Any], items: list[dict[str, Any]]) -> list[Any]:
        return [kind(*(item[field.name] for field in fields(kind))) for item in items]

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
        unit, times = ("x", "peer / ours") if family.measure == "ratio" else ("", "ours / floor")
        found, must, goal = (
            f"{figure(pair['mean'], unit)} / {figure(pair['worst'], unit)}" if pair["mean"] else ""
            for pair in (family.found, family.must, family.goal)
        )
        must += " **missed**" if family.missed else ""
        names = [cell(family.job), cell(family.family)]
        lines.append([*names, str(family.draws), times, found, must, goal])
    return markdown("job|family|draws|times|geometric mean / worst|must|goal", lines)


def text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(content)}</text>'


def chart(device: str, rows: list[Row]) -> str:
    rows = [row for row in rows if row.ratio > 0]
    ratios = [1.0, *(row.ratio for row in rows), *(row.must for row in rows if row.must > 0)]
    low, high = math.floor(math.log2(min(ratios))), math.floor(math.log2(max(ratios))) + 1
    bottom = TOP + ROW_HEIGHT * len(rows)

    def x_of(ratio: float) -> float:
        return AXIS_START + AXIS_LENGTH * (math.log2(ratio) - low) / (high - low)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 12}" '
        'font-family="sans-serif" font-size="11">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(10, 22, f"The peer's time over Spikelet's: {device}", 'font-size="15"'),
        text(10, 40, "Longer is better. A tick marks the least ratio that the project allows."),
    ]
    for power in range(low, high + 1):
        x = x_of(2.0**power)
        parts.append(f'<path d="M{x:.0f} {TOP}V{bottom}" stroke="{"#ddd" if power else "#333"}"/>')
        parts.append(text(x, TOP - 6, figure(2.0**power, "x"), 'text-anchor="middle"'))
    for number, row in enumerate(rows):
        y = TOP + ROW_HEIGHT * (number + 0.5)
        colour = COLOURS.get(row.job, "#888")
        if number == 0 or rows[number - 1].job != row.job:
            parts.append(text(10, y + 4, row.job, f'font-weight="bold" fill="{colour}"'))
        parts.append(text(86, y + 4, row.workload))
        parts.append(text(AXIS_START - 8, y + 4, row.peer, 'text-anchor="end" fill="#666"'))
        bar = f"M{x_of(1):.1f} {y}H{x_of(row.ratio):.1f}"
        parts.append(f'<path d="{bar}" stroke="{colour}" stroke-width="11"/>')
        if row.must > 0:
            parts.append(f'<path d="M{x_of(row.must):.1f} {y - 7}v14" stroke="black"/>')
        parts.append(text(x_of(max(row.ratio, row.must, 1)) + 5, y + 4, figure(row.ratio, "x")))
    return "\n".join([*parts, "</svg>"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("form", choices=["chart", "table", "families"])
    parser.add_argument("suite", type=Path, help="a file from spikelet_perf --json")
    arguments = parser.parse_args()
    try:
        device, rows, families = read_suite(arguments.suite)
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"{arguments.suite} cannot be read as the suite's JSON: {error!r}")
    if arguments.form != "families":
        print(chart(device, rows) if arguments.form == "chart" else table(rows))
    elif families:
        print(family_table(families))
    else:
        parser.error(f"{arguments.suite} has no families: it must come from spikelet_perf sweep")


if __name__ == "__main__":
    main()
