from django.apps import AppConfig


class ProfilesConfig(AppConfig):
    name = "dialboard.profiles"

    def ready(self) -> None:
        from dialboard.accounts.signals import primary_lane_changed
        from dialboard.tallies.updates import COUNTERS, recounted

        from . import judging, restarts

        COUNTERS.append(judging.count_runs)
        recounted.connect(restarts.after_recount)
        primary_lane_changed.connect(restarts.after_new_primary)
