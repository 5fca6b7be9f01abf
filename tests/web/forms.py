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


class DrawnForms(HTMLParser):
    """A page's forms as they are drawn: for each button, its text and what pressing it would send."""

    def __init__(self, page):
        super().__init__()
        self.buttons = []
        self.fields = {}
        self.open_tag = None
        self.attributes = {}
        self.select = None
        self.text = ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        said = dict(attributes)
        if tag == "form":
            self.fields = {}
        elif tag == "select":
            self.select = said["name"]
        elif tag == "input":
            self.add_input(said)
        elif tag in ("textarea", "option", "button"):
            self.open_tag = tag
            self.attributes = said
            self.text = ""

    def add_input(self, said):
        if said.get("type") == "checkbox":
            if "checked" in said:
                self.fields.setdefault(said["name"], []).append(said.get("value", "on"))
        elif said.get("type") == "radio":
            if "checked" in said:
                self.fields[said["name"]] = said["value"]
        elif "name" in said and said.get("type") != "file":
            self.fields[said["name"]] = said.get("value", "")

    def handle_data(self, data):
        self.text += data

    def handle_endtag(self, tag):
        if tag != self.open_tag:
            return
        said = self.attributes
        if tag == "textarea":
            self.fields[said["name"]] = self.text.removeprefix("\n").replace("\n", "\r\n")
        elif tag == "option" and ("selected" in said or self.select not in self.fields):
            self.fields[self.select] = said.get("value", self.text)
        elif tag == "button":
            pressed = {said["name"]: said.get("value", "")} if "name" in said else {}
            self.buttons.append((self.text.strip(), self.fields, pressed))


def drawn_form(response, button):
    """What a browser sends when the first button with this text is pressed, hidden fields and all."""
    for text, fields, pressed in DrawnForms(response.text).buttons:
        if text == button:
            return fields | pressed
    raise AssertionError(f"The page has no button “{button}”.")
