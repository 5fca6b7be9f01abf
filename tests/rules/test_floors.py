import pytest

from dialboard.rules.floors import KNOWN_SURFACES, Surface, floors_among, implied, read_patterns, surface_name


@pytest.mark.parametrize(
    ("written", "meant"),
    [("Authentication", "auth"), ("BILLING", "money"), (" payments ", "money"), ("Prod-Config", "prod_config")],
)
def test_a_surface_is_known_by_its_synonyms_in_any_case(written, meant):
    assert surface_name(written) == meant


@pytest.mark.parametrize(
    "path",
    [
        "shop/migrations/0002_totals.py",
        "./migrations/0002.py",
        "/srv/shop/migrations/0002.py",
        "shop\\Migrations\\0002.py",
        '"shop/migrations/é.py"',
        "shop/migrations/",
        "shop/migrations",
        "db//migrate/1.rb",
    ],
)
def test_a_path_implies_its_surface_however_it_is_written(path):
    assert implied([path], KNOWN_SURFACES) == {"migrations"}


def test_a_name_that_only_resembles_a_pattern_implies_nothing():
    assert implied(["shop/authors.py", "shop/products/list.py", "", "."], KNOWN_SURFACES) == set()


def test_a_pattern_can_leave_files_out():
    known = {"pii": Surface(floor=True, patterns=read_patterns("# people\n/people/**\n\n!*.md"))}
    assert implied(["people/notes.md", "other/people/a.py"], known) == set()
    assert implied(["people/a.py"], known) == {"pii"}


@pytest.mark.parametrize("text", ["x" * 201, "a\n" * 101, "!"])
def test_patterns_that_are_too_long_or_malformed_are_refused(text):
    with pytest.raises(ValueError, match="pattern"):
        read_patterns(text)


def test_the_fixed_floors_hold_whatever_the_stored_table_says():
    assert floors_among(["ui", "money", "auth"], {"auth": Surface(floor=False)}) == ["auth", "money"]


@pytest.mark.parametrize("pattern", ["[", "auth/[a-z.py", "[z-a]"])
def test_a_broken_bracket_is_refused(pattern):
    with pytest.raises(ValueError, match="a gitignore pattern"):
        read_patterns(pattern)


def test_many_wildcards_match_the_longest_path():
    known = {"odd": Surface(floor=True, patterns=read_patterns("*a" * 20 + "*b"))}
    assert (implied(["a" * 1000], known), implied(["a" * 999 + "b"], known)) == (set(), {"odd"})
