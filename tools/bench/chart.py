"""The headline speeds as an SVG bar chart. It has its own background, so it suits any page."""

from .results import Results, size_text

# A group's title, and for each bar its label and its job.
GROUPS = {
    "Encrypt, file to /dev/null": {
        "arc": "encrypt",
        "arc --parity 5": "parity",
        "arc, one thread": "encrypt 1 thread",
        "openssl enc (no MAC)": "openssl ctr",
        "age": "age encrypt",
        "gpg": "gpg",
    },
    "Decrypt, file to /dev/null": {
        "arc": "decrypt",
        "arc, one thread": "decrypt 1 thread",
        "age": "age decrypt",
    },
    "Encrypt between two pipes": {"arc": "encrypt pipes", "age": "age encrypt pipes"},
    "Decrypt between two pipes": {"arc": "decrypt pipes", "age": "age decrypt pipes"},
}
WIDTH, MARGIN, BARS_AT, LONGEST_BAR, LINE = 680, 20, 180, 440, 22
PAPER, EDGE, INK, OURS, THEIRS = "#fcfcfb", "#d0d4d9", "#1f2328", "#2a6fd0", "#9aa1a9"


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes}>{words}</text>'


def bar(y: int, label: str, speed: float, fastest: float) -> list[str]:
    length = LONGEST_BAR * speed / fastest
    colour = OURS if label.startswith("arc") else THEIRS
    return [
        text(BARS_AT - 8, y, label, ' text-anchor="end"'),
        f'<rect x="{BARS_AT}" y="{y - 12}" width="{length:.1f}" height="15" fill="{colour}"/>',
        text(BARS_AT + length + 6, y, f"{speed / 1e9:.2f}"),
    ]


def svg(results: Results) -> str:
    speeds = {job: results.timings[job].speed for bars in GROUPS.values() for job in bars.values()}
    title = f"Speed in GB/s: {size_text(results.size)} on a tmpfs, {results.threads} threads"
    y = MARGIN + 12
    shapes = [text(MARGIN, y, title, ' font-size="16" font-weight="bold"')]
    for group, bars in GROUPS.items():
        y += LINE + 10
        shapes.append(text(MARGIN, y, group, ' font-weight="bold"'))
        for label, job in bars.items():
            y += LINE
            shapes += bar(y, label, speeds[job], max(speeds.values()))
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
