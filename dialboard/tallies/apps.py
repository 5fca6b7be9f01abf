from django.apps import AppConfig


class TalliesConfig(AppConfig):
    name = "dialboard.tallies"

    def ready(self) -> None:
        from postmortems.signals import runs_changed

        from .updates import recount

        runs_changed.connect(recount)
