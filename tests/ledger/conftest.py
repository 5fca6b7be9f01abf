from tests.profiles.conftest import wait

__all__ = ["wait"]
