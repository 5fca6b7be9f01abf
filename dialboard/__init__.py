"""Dialboard shows what each review dial buys."""
