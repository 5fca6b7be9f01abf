"""A page's forms, as a browser would send them."""

import re
from html.parser import HTMLParser


class Forms(HTMLParser):
    """A page's forms, filled in so that most would be accepted."""

    def __init__(self, page):
        super().__init__()
        self.found, self.fields, self.select = [], {}, None
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        said = dict(attributes)
        name, value = said.get("name"), said.get("value")
        if tag == "form":
            self.fields = {}
            self.found.append((said.get("method", "get"), said.get("action", ""), self.fields))
        elif tag == "select":
            self.select = name
        elif tag == "option" and value:
            self.fields.setdefault(self.select, value)
        elif tag in ("input", "textarea", "button") and name and name != "csrfmiddlewaretoken":
            self.fields.setdefault(name, value or ("1" if "required" in said or tag == "button" else ""))


def submit(client, page, fields, to=None, **options):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(page).text)[1]
    return client.post(to or page, data={"csrfmiddlewaretoken": token, **fields}, **options)
