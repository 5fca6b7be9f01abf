"""A data folder and a database, as an operator has them."""

import json
from contextlib import ExitStack, contextmanager
from itertools import count

import httpx
import psycopg

from tests import processes
from tests.processes import eventually
from tests.services import shared_postgres

_CONTENTS = """
import json
from django.apps import apps
tables = {model._meta.db_table: list(model._base_manager.values()) for model in apps.get_models(True)}
print(json.dumps(tables, default=lambda value: value.hex() if isinstance(value, bytes) else str(value)))
"""
_WAITING = "SELECT query FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"


class Installation(ExitStack):
    """Leaving a `with` ends its processes. Their logs are beside the data folder, which may be on a full disk."""

    def __init__(self, home, database="sqlite", postgres=None, logs=None):
        super().__init__()
        self.home, self.logs, self.numbers = home, logs or home.parent, count()
        self.url = (postgres or shared_postgres()).new_database() if database == "postgres" else ""
        self.environment = {"DATABASE_URL": self.url, "DIALBOARD_PUBLIC_READ": "true"}

    def attempt(self, *arguments):
        return processes.dialboard(self.home, *arguments, **self.environment)

    def run(self, *arguments):
        done = self.attempt(*arguments)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.strip()

    def python(self, code):
        return self.run("shell", "--no-imports", "-c", code)

    def token(self):
        return self.run("token", "create", "job", "--scope", "ingest", "read")

    def _log(self, name):
        return self.logs / f"{self.home.name}-{name}-{next(self.numbers)}.log"

    def serve(self):
        return self.enter_context(processes.serving(self.home, log=self._log("serve"), **self.environment))

    def start(self, *arguments, **options):
        log = self._log(arguments[0])
        return self.enter_context(processes.running(self.home, *arguments, log=log, **self.environment, **options))

    def sql(self, statement):
        return processes.sql(self.home, statement, self.url)

    def column(self, statement):
        return [value for (value,) in self.sql(statement)]

    def contents(self):
        """Every row of every table, in one order on both databases."""
        tables = json.loads(self.python(_CONTENTS))
        return {name: sorted(rows, key=lambda row: str(next(iter(row.values())))) for name, rows in tables.items()}

    @contextmanager
    def holding(self, lock):
        """On PostgreSQL, to stop other writers at a known place."""
        with psycopg.connect(self.url) as connection:
            connection.execute(lock)
            yield connection

    def waiting(self):
        """The statements that wait for a lock."""
        return self.column(_WAITING)

    def await_waiting(self, text=""):
        eventually(lambda: any(text in statement for statement in self.waiting()))


class Lead(httpx.Client):
    def __init__(self, server):
        super().__init__(base_url=server.url, trust_env=False, timeout=60)
        self.link = server.link

    def __enter__(self):
        super().__enter__()
        self.get(self.link)
        password = "a long password"
        assert self.submit(self.link, username="ada", password1=password, password2=password).status_code == 302
        return self

    def submit(self, path, **fields):
        return self.post(path, data=fields, headers={"X-CSRFToken": self.cookies["csrftoken"]})
