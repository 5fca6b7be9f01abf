from django.apps import AppConfig


class ProfilesConfig(AppConfig):
    name = "dialboard.profiles"

    def ready(self) -> None:
        from postmortems.signals import runs_changed, spending_changed

        from .recounting import note_new_spending, recount

        runs_changed.connect(recount)
        spending_changed.connect(note_new_spending)
