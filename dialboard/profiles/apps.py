from django.apps import AppConfig


class ProfilesConfig(AppConfig):
    name = "dialboard.profiles"

    def ready(self) -> None:
        from postmortems.signals import runs_changed

        from .recounting import recount

        runs_changed.connect(recount)
