import pytest

from postmortems.transcripts.recognition import ReviewRules

RULES = ReviewRules()


@pytest.mark.parametrize(
    ("name", "task", "loop"),
    [
        ("reviewer", "", "post_pr"),
        ("superpowers:code-reviewer", "", "post_pr"),
        ("team:review:security-sentinel", "", "post_pr"),
        ("general-purpose", "Review the branch diff", "post_pr"),
        ("general-purpose", "Critical review of changes", "post_pr"),
        ("", "Security & Adversarial review", "post_pr"),
        ("worker", "Re-review task 2", "post_pr"),
        ("general-purpose", "Address the code review", None),
        ("general-purpose", "Fix findings from review", None),
        ("general-purpose", "Review comments on the pull request", None),
        ("general-purpose", "Build the product reviews page", None),
        ("Explore", "Review how tax is computed", None),
        ("preview-builder", "", None),
        ("review-responder", "", None),
    ],
)
def test_agents(name, task, loop):
    assert RULES.loop_of_agent(name, task) == loop


def test_commands_and_skills():
    names = ["review", "/code-review", "code-review:code-review", "github-pr-review", "receiving-code-review"]
    assert [RULES.loop_of_command(name) for name in names] == ["post_pr"] * 3 + [None] * 2
    assert RULES.loop_of_command("codex:review") is None


def test_a_typed_prompt_must_ask_to_review_a_change():
    prompts = ["Please review the diff against main", "Review our options for caching", "Fix the review's findings"]
    assert [RULES.loop_of_prompt(prompt) for prompt in prompts] == ["post_pr", None, None]


def test_the_leads_rules_come_first():
    rules = ReviewRules([("plan-*", "plan"), ("/Audit", "security"), ("general-purpose", "none"), ("/review", "none")])
    assert rules.loop_of_agent("plan-reviewer", "") == "plan"
    assert rules.loop_of_command("audit") == "security"
    assert rules.loop_of_agent("general-purpose", "Review the diff") is None
    assert (rules.loop_of_command("review"), rules.loop_of_agent("reviewer", "")) == (None, "post_pr")
