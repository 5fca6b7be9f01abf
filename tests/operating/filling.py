"""Run inside a demo's process: its data, and a row in each table that the demo leaves empty."""

from uuid import uuid4

from django.apps import apps
from django.core.management import call_command
from django.utils import timezone

from dialboard import demo


def _value(field):
    if field.is_relation:
        return _row(field.related_model)
    return {
        "BinaryField": b"\0\xff not text",
        "BooleanField": True,
        "CharField": "é'\\%s",
        "DateField": timezone.now().date(),
        "DateTimeField": timezone.now(),
        "GenericIPAddressField": "127.0.0.1",
        "JSONField": {"list": [1, 0.1, None, "2", True], "": "🙂"},
        "TextField": "two\nlines 🙂",
        "UUIDField": uuid4(),
    }.get(field.get_internal_type(), 7)


def _row(model):
    fields = [field for field in model._meta.concrete_fields if field is not model._meta.auto_field]
    rows = model._base_manager
    return rows.first() or rows.bulk_create([model(**{field.name: _value(field) for field in fields})])[0]


def fill():
    call_command("migrate", verbosity=0)
    demo.prepare()
    for model in apps.get_models(include_auto_created=True):
        _row(model)
