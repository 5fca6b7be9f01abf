"""The tag that every POST form has in place of `{% csrf_token %}`."""

import secrets

from django import template

register = template.Library()


@register.inclusion_tag("parts/form_guard.html")
def form_guard(form: object = None) -> dict[str, object]:
    """Draw a form's hidden fields. Pass a form with stored values if the page doesn't draw it as `{{ form }}`."""
    return {"submission": secrets.token_urlsafe(16), "form": form}
