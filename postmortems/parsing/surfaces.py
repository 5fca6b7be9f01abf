"""The names of surfaces: the built-in ones, the other words for them, and a list as people write it."""

import re

from . import values

_SYNONYMS = {
    "auth": "authentication authorization authorisation authn authz login permissions oauth",
    "schema": "schemas db_schema database_schema",
    "migrations": "migration db_migration db_migrations database_migration database_migrations",
    "money": "billing payment payments pricing invoicing",
    "prod_config": "production_config production_configuration prod_configuration",
    "data_deletion": "deletion delete_data data_delete",
    "ui": "frontend front_end",
    "api": "",
    "docs": "doc documentation",
    "tests": "test testing",
    "infra": "infrastructure ci",
    "dependencies": "dependency deps",
}
BUILT_IN = tuple(_SYNONYMS)
_MEANINGS = {word: name for name, others in _SYNONYMS.items() for word in others.split()}
_SEPARATOR = re.compile(r"(?i)[,;+/|&·•→\\]|->| and | plus | with | [-–—] ")


def surface_name(text: str) -> str:
    """The built-in surface that a word stands for, or else the word as a key."""
    key = values.key(text[:200])
    return _MEANINGS.get(key, key)


def is_built_in(text: str) -> bool:
    return surface_name(text) in BUILT_IN


def listed(text: str) -> list[str]:
    """The surfaces in a list such as `ui, money`, `ui/money` or `ui money`, sorted and without remarks."""
    if values.is_nothing(text):
        return []
    names = set()
    text = re.sub(r"(?i)\((?:and|also|plus|\+) ?([^()]*)\)|\bname: ", r", \1", text)
    for part in _SEPARATOR.split(re.sub(r"\([^()]*\)", "", text)):
        if values.key(part):
            names.update(_names_in(values.snake(part.strip())))
    return sorted(names)


def _names_in(part: str) -> list[str]:
    """One name, or several built-in ones with only spaces between them."""
    named, colon, _ = part.partition(": ")
    if colon and is_built_in(named):
        return [values.name(named)]
    words = part.split()
    if not is_built_in(part) and all(map(is_built_in, words)):
        return [values.name(word) for word in words]
    return [values.name(part)]
