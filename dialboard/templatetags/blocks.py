"""The filters that draw the blocks of `dialboard.display`, and name its lanes.

Their HTML is in `templates/parts/blocks.jinja`. A report has hundreds of cells, and Jinja compiles a template to
Python, so it draws them several times faster than Django's own templates do.
"""

from functools import cache

from django import template
from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.utils.safestring import SafeString
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.environment import TemplateModule

from dialboard.display import words
from dialboard.display.blocks import Text, TextCell, TextTable
from dialboard.display.charts import Chart

register = template.Library()
register.filter("lane_name", words.lane)


@cache
def _macros() -> TemplateModule:
    loader = FileSystemLoader(settings.TEMPLATE_FOLDER)
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.globals["enumerate"] = enumerate
    # By default the keys of a figure would be sorted, which only takes time.
    environment.policies["json.dumps_kwargs"] = {"cls": DjangoJSONEncoder}
    return environment.get_template("parts/blocks.jinja").module


def _draw(macro: str, block: object) -> SafeString:
    return SafeString(getattr(_macros(), macro)(block))


@register.filter
def text(parts: Text) -> SafeString:
    return _draw("text", parts)


@register.filter
def cell(content: TextCell) -> SafeString:
    return _draw("cell", content)


@register.filter
def table(content: TextTable) -> SafeString:
    return _draw("table", content)


@register.filter
def chart(content: Chart) -> SafeString:
    return _draw("chart", content)
