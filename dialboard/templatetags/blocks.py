"""Blocks as HTML. A report has hundreds of cells, which an included template each would make slow."""

from html import escape

from django import template
from django.utils.safestring import SafeString

from dialboard.display.blocks import Link, Text, TextCell, TextTable

register = template.Library()


@register.filter
def text(parts: Text) -> SafeString:
    return SafeString(
        "".join(f'<a href="{escape(p.url)}">{escape(p.text)}</a>' if isinstance(p, Link) else escape(p) for p in parts)
    )


@register.filter
def cell(content: TextCell) -> SafeString:
    main = f'<span class="faint">{text(content.text)}</span>' if content.faint else text(content.text)
    return SafeString(f"<div>{main}<small>{text(content.note)}</small></div>" if content.note else f"<div>{main}</div>")


@register.filter
def table(content: TextTable) -> SafeString:
    """On a narrow screen the style sheet stacks each row, and shows `data-label` before each cell."""
    names, rows = list(map(escape, content.columns)), []
    for first, *rest in content.rows:
        cells = (f'<td data-label="{name}">{cell(each)}</td>' for name, each in zip(names[1:], rest, strict=True))
        rows.append(f'<tr><th scope="row">{cell(first)}</th>{"".join(cells)}</tr>')
    headings = "".join(f'<th scope="col">{name}</th>' for name in names)
    head = f"<thead><tr>{headings}</tr></thead>" if any(names) else ""
    style = "stacks" if len(names) > 3 else "" if any(names) else "facts"
    return SafeString(f'<table class="{style}">{head}<tbody>{"".join(rows)}</tbody></table>')
