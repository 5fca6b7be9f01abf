"""A naive replay, run by run and finding by finding. It works from what happened, with none of the product."""

from collections import Counter

from tests.cuts.teams import PRIMARY

EFFORT = "effort.plan_reviewer"


def replay(team, cuts):
    """The route's figures, with `tokens` saved."""
    total = Counter()
    for story in team:
        its_cuts = [cut for cut in cuts if cut.profile in ("", f"zone-{story.zone}")]
        parts = [_loop(story, loop, its_cuts) for loop in story.loops] + [_qa(story, its_cuts)]
        for figure in "low", "high", "tokens":
            total[figure] += sum(part[figure] for part in parts)
        for mark in "no_answer", "protected":
            total[mark] += any(part[mark] for part in parts)
        total["runs"] += any(part["touched"] or part["protected"] for part in parts)
    return total


def _qa(story, cuts):
    if story.qa is None or not any(cut.dial == "qa_pass" for cut in cuts):
        return Counter()
    if story.on_floor:
        return Counter(protected=1)
    if story.qa == "unknown":
        return Counter(touched=1, no_answer=1)
    return Counter(touched=1, low=story.qa, high=story.qa, tokens=story.qa_tokens)


def _loop(story, loop, cuts):
    passes = story.loops[loop]
    names = {cut.dial for cut in cuts}
    result = Counter()

    gone = set()
    is_single = f"{loop}_lanes" in names and len(story.lanes) > 1
    if is_single:
        gone |= set(story.lanes) - {PRIMARY}
    if story.lanes != (PRIMARY,):
        gone |= {lane for lane in story.lanes if f"{loop}_lane.{lane}" in names}
    if gone and story.on_floor:
        result["protected"] = 1
        gone = set()
        is_single = False
    cap = min([cut.to for cut in cuts if cut.dial == f"{loop}_passes"] + [len(passes)])
    every = [(number, lane, look) for number, by_lane in enumerate(passes, 1) for lane, look in by_lane.items()]
    is_lighter = EFFORT in names and any(look.lighter for _, _, look in every)
    if not (gone or cap < len(passes) or is_lighter):
        return result
    result["touched"] = 1

    surely, perhaps = _missed(passes, gone, cap, is_lighter)
    result["high"] = len(perhaps)
    failed = [(number, lane) for number, lane, look in every if look.found is None]
    in_doubt = any(is_single or lane in gone or number > cap for number, lane in failed)
    if gone == set(story.lanes) or (in_doubt and not perhaps):
        result["no_answer"] = 1
        return result
    result["low"] = len(surely)
    for number, lane, look in every:
        if lane in gone or number > cap:
            result["tokens"] += look.tokens
        elif is_lighter and look.lighter:
            result["tokens"] += look.tokens - look.lighter.tokens
    return result


def _missed(passes, gone, cap, is_lighter):
    def after_the_cut(look):
        return (look.lighter if is_lighter and look.lighter else look).found or set()

    staying = [[look for lane, look in by_lane.items() if lane not in gone] for by_lane in passes]
    last = cap
    for number, looks in enumerate(staying, 1):
        if gone and all(look.found == set() for look in looks):
            last = min(last, number)
    still_caught = set().union(*[after_the_cut(look) for looks in staying[:cap] for look in looks])

    surely, perhaps, seen = set(), set(), set()
    for number, by_lane in enumerate(passes, 1):
        looks = staying[number - 1]
        for finding in set().union(*[look.found or set() for look in by_lane.values()]):
            finders = [look for look in looks if finding in (look.found or ())]
            if number > last or not finders or any(finding not in after_the_cut(look) for look in finders):
                perhaps.add(finding)
            a_failed_lane_may_have_it = number <= cap and any(look.found is None for look in looks)
            if finding not in seen and finding not in still_caught and not a_failed_lane_may_have_it:
                surely.add(finding)
            seen.add(finding)
    return surely, perhaps
