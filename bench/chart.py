"""A bar chart as SVG, in colours that read on a light page and on a dark one."""

from collections.abc import Mapping
from html import escape


def bar_chart(title: str, values: Mapping[str, float], baseline: str) -> str:
    parts = [f'<text x="0" y="18" font-weight="600">{escape(title)}</text>']
    for row, (name, value) in enumerate(values.items()):
        top, width = 36 + row * 32, round(400 * value / max(values.values()))
        colour = "#8b949e" if name == baseline else "#3b82f6"
        parts += [
            f'<text x="0" y="{top + 16}">{escape(name)}</text>',
            f'<rect x="140" y="{top}" width="{width}" height="22" rx="3" fill="{colour}"/>',
            f'<text x="{148 + width}" y="{top + 16}">{value:,.0f}</text>',
        ]
    size = f'width="620" height="{36 + len(values) * 32}"'
    style = 'font-family="sans-serif" font-size="14" fill="#768390"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>'
    return "\n".join([head, *parts, "</svg>\n"])
