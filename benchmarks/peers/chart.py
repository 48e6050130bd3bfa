"""Draws a report as an SVG: a group of bars for each measurement, each on its own scale."""

_ROW, _LEFT, _LONGEST = 24, 120, 420


def draw(report):
    shapes, top = [], 12
    for title, result in report["results"].items():
        top += _ROW
        heading = f"{title}, {report['notes']} notes (shorter is faster)"
        shapes.append(f'<text x="16" y="{top - 6}" font-weight="600">{heading}</text>')
        slowest = max(result["median_ms"].values())
        for name, median in result["median_ms"].items():
            width = max(round(_LONGEST * median / slowest), 2)
            colour = "#0f766e" if name == "rememo" else "#a8a29e"
            shapes += [
                f'<text x="16" y="{top + 16}">{name}</text>',
                f'<rect x="{_LEFT}" y="{top + 3}" width="{width}" height="17" fill="{colour}"/>',
                f'<text x="{_LEFT + width + 8}" y="{top + 16}">{median:,.0f} ms</text>',
            ]
            top += _ROW
        top += 12
    size = f'width="640" height="{top}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif"'
    return "\n".join(
        [f'{opening} font-size="13">', f'<rect {size} fill="#fff"/>', *shapes, "</svg>\n"]
    )
