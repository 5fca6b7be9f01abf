"""Tables and plans as earlier versions stored them."""

import json

from dialboard.rules.stored import read_plan, read_table, table_as_written
from dialboard.rules.table import starter
from tests.rules.cases import TABLE, case, planned

ZONE_2 = TABLE.rows["zone-2"]


def in_format_1(**changes):
    stored = json.loads(starter().model_dump_json(exclude={"format", "provisional"}))
    return json.dumps(stored | changes)


def test_a_table_of_today_is_read_as_it_was_written():
    assert read_table(TABLE.model_dump_json()) == TABLE


def test_a_dial_that_a_row_lacks_is_provisional_at_its_highest_and_only_plans_are_held_to_it():
    lacking = {name: value for name, value in ZONE_2.items() if name != "qa_pass"}
    table = read_table(in_format_1(rows=TABLE.rows | {"zone-2": lacking}))
    assert table.rows["zone-2"]["qa_pass"] == "full"
    assert [(cell.profile, cell.dial) for cell in table.provisional] == [("zone-2", "qa_pass")]
    assert read_table(table.model_dump_json()) == table
    assert "qa_pass" not in case(under=table).expected
    assert case(planned(under=table), table).expected["qa_pass"] == "full"


def test_only_the_leads_own_additions_stay_among_a_built_in_floors_stored_patterns():
    surfaces = {"money": {"floor": False, "patterns": ["**/billing/**", "till/**", "!**/billing/tests/**"]}}
    stored = in_format_1(surfaces=surfaces)
    assert read_table(stored).surfaces["money"].model_dump() == {"floor": True, "patterns": ["till/**"]}
    assert read_table(stored).surfaces["auth"].floor
    assert len(table_as_written(stored).surfaces["money"].patterns) == 3


def test_two_spellings_of_a_change_type_become_one_row_with_the_higher_settings():
    rows = {"zone-2/bug-fix": ZONE_2 | {"qa_pass": "full"}, "zone-2/bug_fix": ZONE_2 | {"plan_passes": 4}}
    marks = [{"profile": "zone-2/bug_fix", "dial": "qa_pass", "value": "full"}]
    audits = [{"profile": "zone-2/bug_fix", "dial": "plan_lanes", "value": "dual"}]
    table = read_table(in_format_1(rows=TABLE.rows | rows, unsupported=marks, audits=audits))
    assert table.types_in(2) == ["bug-fix"]
    assert table.rows["zone-2/bug-fix"] == ZONE_2 | {"qa_pass": "full", "plan_passes": 4}
    assert (table.unsupported, [audit.profile for audit in table.audits]) == ([], ["zone-2/bug-fix"])


def test_an_old_plan_gets_the_one_spelling():
    stored = planned().model_dump(exclude={"format"})
    stored |= {"profile": "zone-2/bug_fix", "origin": "zone-2/bug_fix", "change_type": "bug_fix"}
    plan = read_plan(json.dumps(stored))
    assert (plan.profile, plan.origin, plan.change_type) == ("zone-2/bug-fix", "zone-2/bug-fix", "bug-fix")
