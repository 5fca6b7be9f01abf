"""Names from the data, written as words."""

_OWN_SPELLINGS = {"post_pr": "post-PR"}
_INITIALISMS = ("qa", "pr", "ui", "ux", "api", "ci", "sql")


def spelled(name: str) -> str:
    """Write a name from the data as words: `api_contract` is "API contract"."""
    if name in _OWN_SPELLINGS:
        return _OWN_SPELLINGS[name]
    written = []
    for word in name.split("_"):
        written.append(word.upper() if word in _INITIALISMS else word)
    return " ".join(written)


def titled(name: str) -> str:
    """Write a name from the data as the start of a label: `post_pr` is "Post-PR"."""
    text = spelled(name)
    return text[:1].upper() + text[1:]


def in_sentence(label: str) -> str:
    """Write a label for the middle of a sentence. An initialism keeps its capitals."""
    if label[:2].isalpha() and label[:2].isupper():
        return label
    return label[:1].lower() + label[1:]
