from postmortems.models import StoredRun


def test_pages_and_routes_answer_before_the_runs_are_derived_again(release):
    for path in ("/", "/runs/", "/profiles/", "/api/v1/runs/", StoredRun.objects.get(pr=301).get_absolute_url()):
        assert release.get(path).status_code == 200
