import secrets
from datetime import timedelta
from hashlib import sha256
from typing import Self, cast

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.urls import reverse
from django.utils import timezone
from pydantic import TypeAdapter
from rest_framework_api_key.models import AbstractAPIKey

from dialboard.rules.attribution import DEFAULT_LANES, DEFAULT_ROLES, Attribution
from dialboard.rules.prices import FlatPrice, PriceBook, TokenPrice
from postmortems.plain_sql import only_row


class Role(models.TextChoices):
    VIEWER = "viewer"
    LEAD = "lead"


class Person(AbstractUser):
    role = models.CharField(max_length=10, choices=Role, default=Role.VIEWER)

    @property
    def is_lead(self) -> bool:
        return self.role == Role.LEAD

    @classmethod
    def lead_exists(cls) -> bool:
        return cls.objects.filter(role=Role.LEAD, is_active=True).exists()


def _digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()


class Invitation(models.Model):
    """A one-time link. With a person it sets their password; with none it creates the first lead."""

    LIFETIME = timedelta(days=7)

    digest = models.CharField(max_length=64, unique=True)
    person = models.ForeignKey(Person, null=True, on_delete=models.CASCADE)
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"invitation for {self.person or 'the first lead'}"

    @classmethod
    def issue(cls, person: Person | None) -> str:
        """Return the path of a new link, which replaces any earlier one."""
        secret = secrets.token_urlsafe(24)
        cls.objects.filter(person=person).delete()
        cls.objects.create(digest=_digest(secret), person=person)
        return reverse("join", args=[secret])

    @classmethod
    def find(cls, secret: str) -> Self | None:
        """Return the invitation that has this secret, unless it has expired."""
        fresh = cls.objects.filter(created__gt=timezone.now() - cls.LIFETIME)
        return fresh.filter(digest=_digest(secret)).first()


class TokenScope(models.TextChoices):
    READ = "read", "read: runs and reports"
    INGEST = "ingest", "ingest: post documents"
    PLAN = "plan", "plan: ask for an item's dials"
    LEAD = "lead", "lead: change the table"


class Token(AbstractAPIKey):
    """What a program sends to use the API. Only a hash of the secret is stored."""

    USE_PRECISION = timedelta(minutes=10)
    """`last_used` is at most this far behind, so that few requests have to write it."""

    scopes = models.JSONField(default=list)
    maker = models.ForeignKey(Person, null=True, on_delete=models.SET_NULL, related_name="tokens")
    maker_name = models.CharField(max_length=150, default="", help_text="It stays when the maker is removed.")
    from_command_line = models.BooleanField(default=False)
    last_used = models.DateTimeField(null=True)

    @classmethod
    def find(cls, secret: str) -> Self | None:
        """Return the token that has this secret, unless it is revoked."""
        prefix = secret.partition(".")[0]
        if not prefix.isalnum():
            return None
        # Every API request comes here, and the ORM takes longer to build this query than the database to answer it.
        for token in cls.objects.raw("SELECT * FROM team_token WHERE prefix = %s AND NOT revoked", [prefix]):
            if token.is_valid(secret):
                return cast(Self, token)
        return None

    def note_use(self) -> None:
        now = timezone.now()
        if self.last_used is None or now - self.last_used >= self.USE_PRECISION:
            Token.objects.filter(pk=self.pk).update(last_used=now)


def _default_roles() -> list[tuple[str, str]]:
    return list(DEFAULT_ROLES.items())


def _default_lanes() -> list[tuple[str, str]]:
    return list(DEFAULT_LANES.items())


_FLAT_PRICES = TypeAdapter(tuple[FlatPrice, ...])


class CostSettings(models.Model):
    """The one row that says whose tokens are whose and what they cost. Pairs, since their order matters."""

    roles = models.JSONField(default=_default_roles)
    lanes = models.JSONField(default=_default_lanes)
    prices = models.JSONField(default=dict, help_text="Model or lane to its price for a million tokens.")
    flat_prices = models.JSONField(default=list, help_text="Subscriptions, each for a lane in a loop.")
    currency = models.CharField(max_length=5, default="$")
    usd_rate = models.FloatField(null=True, help_text="What a US dollar is in the currency.")

    class Meta:
        db_table = "team_costing"

    def __str__(self) -> str:
        return "cost settings"

    @classmethod
    def current(cls) -> Self:
        return only_row(cls)

    @property
    def attribution(self) -> Attribution:
        return Attribution(dict(self.roles), dict(self.lanes))

    @property
    def price_book(self) -> PriceBook:
        """The prices. One for tokens is stored as a number, or as an object by class."""
        token_prices = []
        for name, stored in sorted(self.prices.items()):
            price = TokenPrice(**stored) if isinstance(stored, dict) else TokenPrice(total=stored)
            token_prices.append((name, price))
        flat_prices = _FLAT_PRICES.validate_python(self.flat_prices)
        return PriceBook(tuple(token_prices), flat_prices, self.currency, self.usd_rate)
