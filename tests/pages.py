"""A page's forms, as a browser would send them."""

from html.parser import HTMLParser
from urllib.parse import urljoin

from django.http import QueryDict


class OpenForm:
    """The form that holds a button, on a page that a client opened and has left open."""

    def __init__(self, client, page, button):
        """`page` is an address, or a reply that shows a form. `button` is the start of the button's text."""
        reply = client.get(page) if isinstance(page, str) else page
        parsed = _Controls(reply.text)
        pressed = next(each for each in parsed.buttons if each["text"].strip().startswith(button))
        here = reply.wsgi_request.get_full_path()
        self.client, self.data = client, QueryDict(mutable=True)
        self.action = urljoin(here, pressed.get("formaction") or parsed.actions[pressed["form"]] or "")
        for control in [*parsed.controls, pressed]:
            if control["form"] == pressed["form"] and control.get("name") and "disabled" not in control:
                self.data.appendlist(control["name"], (control.get("value") or "").replace("\n", "\r\n"))

    def send(self, follow=True, **typed):
        data = dict(self.data.lists()) | typed
        return self.client.post(self.action, data, follow=follow, headers={"Accept": "text/html"})


class _Controls(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.actions, self.controls, self.buttons = {}, [], []
        self.form = self.menu = self.open = None
        self.feed(page.replace("\r\n", "\n"))

    def handle_starttag(self, tag, attributes):
        given = {"form": self.form, "text": ""} | dict(attributes)
        kind = given.get("type")
        if tag == "form":
            self.form = given.get("id") or len(self.actions)
            self.actions[self.form] = given.get("action")
        elif tag == "button" or kind == "submit":
            self.buttons.append(given | {"text": given["value"]} if tag == "input" else given)
            self.open = given if tag == "button" else None
        elif tag == "textarea":
            self.controls.append(given)
            self.open = given
        elif tag == "select":
            self.menu, self.options = given, []
        elif tag == "option":
            self.options.append(given)
        elif tag == "input" and kind in ("checkbox", "radio"):
            self.controls += [{"value": "on"} | given] if "checked" in given else []
        elif tag == "input" and kind != "file":
            self.controls.append(given)

    def handle_data(self, text):
        if self.open:
            self.open["text"] += text

    def handle_endtag(self, tag):
        if tag == "select":
            chosen = [option for option in self.options if "selected" in option]
            chosen = chosen or ([] if "multiple" in self.menu else self.options[:1])
            self.controls += [self.menu | {"value": option["value"]} for option in chosen]
        elif tag == "textarea":
            self.open["value"] = self.open["text"].removeprefix("\n")
        if tag in ("textarea", "button"):
            self.open = None
