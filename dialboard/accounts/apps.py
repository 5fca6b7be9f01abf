from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "dialboard.accounts"
    # Stored data names its tables and its migrations by this label.
    label = "team"
