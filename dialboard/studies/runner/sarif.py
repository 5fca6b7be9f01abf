"""The `sarif` format: a linter's log, to its findings on the changed lines."""

import re
from collections.abc import Sequence
from typing import TypeVar
from urllib.parse import unquote

from dialboard.studies.scoring.fields import MAX_NAME, MAX_TITLE
from dialboard.studies.scoring.study import Severity
from postmortems.parsing.tree import printable

from .answers import Answer, Finding
from .outputs import MAX_TEXT, UnreadableOutputError, parsed, path_in_repository
from .plan import Change
from .sarif_shapes import ArtifactLocation, Component, Level, Log, Region, Result, Rule, Run

Item = TypeVar("Item")

_SEVERITIES = {"error": Severity.HIGH, "warning": Severity.MEDIUM, "note": Severity.LOW, "none": Severity.LOW}
_GATING_LEVELS = ("error", "warning")
_KINDS_WITH_NO_PROBLEM = ("pass", "notApplicable", "informational")
_FILE_SCHEME = re.compile(r"file:(?://[^/]*)?(?:/(?=[A-Za-z]:))?", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\d{1,3})\}")


def read_sarif(output: str, folders: Sequence[str], change: Change) -> Answer:
    """Return the review in this log, or raise UnreadableOutputError."""
    findings = []
    for run in parsed(output, Log).runs:
        if not all(invocation.execution_successful for invocation in run.invocations):
            raise UnreadableOutputError("its log says that it did not run successfully")
        if run.results is None:
            raise UnreadableOutputError("its log has no list of results")
        for result in run.results:
            if _is_a_problem(result) and (finding := _on_changed_lines(run, result, folders, change)):
                findings.append(finding)
    return Answer(findings=tuple(findings))


def _is_a_problem(result: Result) -> bool:
    """Say whether a result is a live complaint. A suppression that is rejected or under review hides nothing."""
    if result.kind in _KINDS_WITH_NO_PROBLEM or result.baseline_state == "absent":
        return False
    statuses = {suppression.status for suppression in result.suppressions or []}
    return statuses != {"accepted"}


def _on_changed_lines(run: Run, result: Result, folders: Sequence[str], change: Change) -> Finding | None:
    """Return the result as a finding at its first place that has a changed line, if it has one."""
    for location in result.locations:
        path = path_in_repository(_path(run, location.physical_location.artifact_location), folders)
        region = location.physical_location.region
        if _touches(region, change.changed_lines.get(path, frozenset())):
            return _finding(run, result, path, region)
    return None


def _touches(region: Region, lines: frozenset[int]) -> bool:
    if not region.start_line:
        return False
    last_line = max(region.start_line, region.end_line or 0)
    return any(region.start_line <= line <= last_line for line in lines)


def _path(run: Run, location: ArtifactLocation) -> str:
    """Return the path of a file. A base that the log leaves undefined is taken for the root of the copy."""
    artifact = _at(run.artifacts, location.index)
    if location.uri is None and artifact and artifact.location:
        location = artifact.location
    uri = location.uri or ""
    bases = dict(run.original_uri_base_ids)
    # Each base is used once, so that bases which name each other end.
    while not uri.startswith(("/", "file:")) and (base := bases.pop(location.uri_base_id or "", None)):
        if base.uri:
            uri = f"{base.uri.removesuffix('/')}/{uri}"
        location = base
    path = unquote(uri)
    if scheme := _FILE_SCHEME.match(path):
        return path[scheme.end() :]
    return path


def _finding(run: Run, result: Result, path: str, region: Region) -> Finding:
    component = _at(run.tool.extensions, result.rule.tool_component.index) or run.tool.driver
    rule = _rule(component, result)
    level = _level(run, component, rule, result)
    text = printable(_message(component, rule, result)[:MAX_TEXT])
    return Finding(
        title=text[:MAX_TITLE],
        path=path,
        line=region.start_line,
        end_line=region.end_line,
        text=text if len(text) > MAX_TITLE else "",
        rule=printable((rule.id or "")[:MAX_NAME]),
        severity=_SEVERITIES[level],
        gating=level in _GATING_LEVELS,
    )


def _rule(component: Component, result: Result) -> Rule:
    if indexed := _at(component.rules, max(result.rule_index, result.rule.index)):
        return indexed
    rule_id = result.rule_id or result.rule.id or ""
    for rule in component.rules:
        # A result may name a part of its rule, as in `CA5350/md5`.
        if rule.id in (rule_id, rule_id.rpartition("/")[0]):
            return rule
    return Rule(id=rule_id)


def _level(run: Run, component: Component, rule: Rule, result: Result) -> Level:
    """Return the result's own level, or else this run's for its rule, the rule's default, or `warning`."""
    if result.level:
        return result.level
    if result.kind != "fail":
        return "none"
    for invocation in run.invocations:
        for override in invocation.rule_configuration_overrides:
            is_for_rule = override.descriptor.id == rule.id or _at(component.rules, override.descriptor.index) is rule
            if is_for_rule and override.configuration.level:
                return override.configuration.level
    return rule.default_configuration.level or "warning"


def _message(component: Component, rule: Rule, result: Result) -> str:
    """Return the result's text, which may be a string of its rule or its tool, with the arguments filled in."""
    message = result.message
    text = message.text
    if text is None and message.id:
        named = rule.message_strings.get(message.id) or component.global_message_strings.get(message.id)
        text = named.text if named else message.id
    if not message.arguments:
        return text or ""

    def filled(placeholder: re.Match[str]) -> str:
        if placeholder[1] is None:
            return placeholder[0][0]
        return (_at(message.arguments, int(placeholder[1])) or "")[:MAX_TEXT]

    return _PLACEHOLDER.sub(filled, (text or "")[:MAX_TEXT])


def _at(items: Sequence[Item], index: int) -> Item | None:
    """Return the item at an index of the log, where -1 means none."""
    return items[index] if 0 <= index < len(items) else None
