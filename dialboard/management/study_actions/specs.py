"""The actions that write a spec: `cases` and `example`."""

from dialboard.studies.runner.drafting_command import (
    add_cases_arguments,
    add_example_arguments,
    draft_cases,
    write_example,
)

from .action import Action

ACTIONS = (
    Action("cases", "draft a spec from a repository's history", add_cases_arguments, draft_cases),
    Action("example", "build a small repository and a spec that runs offline", add_example_arguments, write_example),
)
