from django.apps import AppConfig


class ProfilesConfig(AppConfig):
    name = "dialboard.profiles"

    def ready(self) -> None:
        from dialboard.accounts.signals import primary_lane_changed
        from postmortems.signals import runs_changed

        from .recounting import recount
        from .restarts import after_new_primary

        runs_changed.connect(recount)
        primary_lane_changed.connect(after_new_primary)
