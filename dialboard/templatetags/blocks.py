"""Blocks as HTML. A report has hundreds of cells, which an included template each would make slow."""

from django import template
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString

from dialboard.display.blocks import Cell, Link, Table, Text

register = template.Library()


@register.filter
def text(parts: Text) -> SafeString:
    return SafeString(
        "".join(f'<a href="{escape(p.url)}">{escape(p.text)}</a>' if isinstance(p, Link) else escape(p) for p in parts)
    )


@register.filter
def cell(content: Cell) -> SafeString:
    main = format_html('<span class="faint">{}</span>', text(content.text)) if content.faint else text(content.text)
    return (
        format_html("<div>{}<small>{}</small></div>", main, text(content.note))
        if content.note
        else format_html("<div>{}</div>", main)
    )


@register.filter
def table(content: Table) -> SafeString:
    """On a narrow screen the style sheet stacks each row, and shows `data-label` before each cell."""
    rows = (
        (
            cell(first),
            format_html_join("", '<td data-label="{}">{}</td>', zip(content.columns[1:], map(cell, rest), strict=True)),
        )
        for first, *rest in content.rows
    )
    head = format_html_join("", '<th scope="col">{}</th>', ((name,) for name in content.columns))
    return format_html(
        '<table class="{}">{}<tbody>{}</tbody></table>',
        "stacks" if len(content.columns) > 3 else "" if any(content.columns) else "facts",
        format_html("<thead><tr>{}</tr></thead>", head) if any(content.columns) else "",
        format_html_join("", '<tr><th scope="row">{}</th>{}</tr>', rows),
    )
