"""Results as Markdown."""

from pathlib import Path

from .figures import Row, Unavailable
from .process import Failure
from .results import Results, size_text
from .sections import SECTIONS

BEGIN, END = "<!-- figures: written by tools/benchmark.sh --docs -->", "<!-- end of figures -->"
Selection = dict[str, list[Row]]


def table_line(*cells: str) -> str:
    return "| " + " | ".join(cells) + " |"


def row_cells(row: Row, results: Results) -> tuple[str, str, str, str]:
    """The figure, the target, the verdict and the basis."""
    try:
        for name in row.needs:
            if name in results.skipped:
                raise Unavailable(results.skipped[name])
        figure = row.figure(results)
    except Unavailable as reason:
        return "", "", "skipped", str(reason)
    measured = f"{figure.value:.2f}" if abs(figure.value) < 10 else f"{figure.value:.1f}"
    if row.target is None:
        return measured + figure.unit, "", "", figure.basis
    target = f"{row.target.relation} {row.target.limit:g}{figure.unit}"
    verdict = "met" if row.target.is_met(figure.value) else "**missed**"
    return measured + figure.unit, target, verdict, figure.basis


def section_lines(name: str, rows: list[Row], results: Results) -> list[str]:
    section = SECTIONS[name]
    lines = [f"### {section.title}", "", *([section.note, ""] if section.note else [])]
    table = [("", "measured", "target", "verdict", "basis")]
    table += [(row.label, *row_cells(row, results)) for row in rows]
    columns = [column for column in zip(*table) if any(column[1:])]
    heading, *body = (table_line(*cells) for cells in zip(*columns))
    return [*lines, heading, "|" + "---|" * len(columns), *body, ""]


def markdown(selection: Selection, results: Results) -> str:
    lines = [
        f"{size_text(results.size)} on a tmpfs, {results.threads} threads, "
        f"medians of {results.rounds}.",
        "",
        *(f"- {name}: {value}" for name, value in results.machine.items()),
        "",
    ]
    for name, rows in selection.items():
        lines += section_lines(name, rows, results)
    return "\n".join(lines)


def rewrite_page(page: Path, figures: str) -> None:
    before, begin, rest = page.read_text().partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise Failure(f"{page} lacks the lines {BEGIN} and {END}")
    page.write_text(f"{before}{begin}\n\n{figures}\n{end}{after}")
