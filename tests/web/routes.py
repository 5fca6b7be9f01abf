"""Every route in the URL configuration, and an address for each."""

import re

from django.urls import URLResolver, get_resolver

PARAMETER = re.compile(r"<\w+:(\w+)>")
_QUERIES = {"studies/compare/": "?a={studies}:codex&b={studies}:scout"}


def every_route(resolver=None, prefix=""):
    for each in (resolver or get_resolver()).url_patterns:
        if isinstance(each, URLResolver):
            yield from every_route(each, prefix + str(each.pattern))
        else:
            yield prefix + str(each.pattern)


def address(route, things, **instead):
    """A `pk` is that of whatever the path names just before it."""

    def value(match):
        name = route[: match.start()].split("/")[-2] if match[1] == "pk" else match[1]
        return str(instead.get(match[1], things[name]))

    return "/" + PARAMETER.sub(value, route) + _QUERIES.get(route, "").format(**things)
