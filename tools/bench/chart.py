"""The headline figures as an SVG bar chart. It has its own background, so it suits any page."""

from .jobs import DIRECTIONS
from .results import Results, size_text
from .sections.headline import OVERVIEW

WIDTH, MARGIN, LINE = 780, 20, 22
# Where each panel's bars start, and how long the longest is.
SPEED_PANEL, PROCESSOR_PANEL = (215, 270), (555, 165)
PAPER, EDGE, INK, OURS, THEIRS = "#fcfcfb", "#d0d4d9", "#1f2328", "#2a6fd0", "#9aa1a9"


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes}>{words}</text>'


def bar(panel: tuple[int, int], y: int, value: float, largest: float, colour: str) -> list[str]:
    x, length = panel[0], panel[1] * value / largest
    return [
        f'<rect x="{x}" y="{y - 12}" width="{length:.1f}" height="15" fill="{colour}"/>',
        text(x + length + 6, y, f"{value:.2f}"),
    ]


def svg(results: Results) -> str:
    timings = [results.timings[job] for jobs in OVERVIEW.values() for job in jobs if job]
    fastest = max(timing.speed for timing in timings) / 1e9
    costliest = max(timing.processor_per_gb for timing in timings)
    title = f"{size_text(results.size)} from a tmpfs to /dev/null, arc on {results.threads} threads"
    y = MARGIN + 12
    shapes = [text(MARGIN, y, title, ' font-size="16" font-weight="bold"')]
    for index, verb in enumerate(DIRECTIONS):
        y += LINE + 10
        shapes += [
            text(MARGIN, y, verb.capitalize(), ' font-weight="bold"'),
            text(SPEED_PANEL[0], y, "GB/s: longer is better"),
            text(PROCESSOR_PANEL[0], y, "processor s/GB: shorter is better"),
        ]
        for label, jobs in OVERVIEW.items():
            if (job := jobs[index]) is None:
                continue
            y += LINE
            timing, colour = results.timings[job], OURS if label.startswith("arc") else THEIRS
            shapes.append(text(SPEED_PANEL[0] - 8, y, label, ' text-anchor="end"'))
            shapes += bar(SPEED_PANEL, y, timing.speed / 1e9, fastest, colour)
            shapes += bar(PROCESSOR_PANEL, y, timing.processor_per_gb, costliest, colour)
    height = y + MARGIN
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
            f'viewBox="0 0 {WIDTH} {height}" role="img" font-family="sans-serif" font-size="13" '
            f'fill="{INK}">',
            f"<title>{title}</title>",
            f'<rect x="0.5" y="0.5" width="{WIDTH - 1}" height="{height - 1}" rx="6" '
            f'fill="{PAPER}" stroke="{EDGE}"/>',
            *shapes,
            "</svg>\n",
        ]
    )
