"""The parts of a SARIF 2.1.0 log that are read. The defaults are those of the OASIS standard."""

from typing import Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

Level: TypeAlias = Literal["none", "note", "warning", "error"]


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class Message(_Part):
    text: str | None = None
    id: str | None = None
    arguments: list[str] = []


class ArtifactLocation(_Part):
    uri: str | None = None
    uri_base_id: str | None = None
    index: int = -1


class Artifact(_Part):
    location: ArtifactLocation | None = None


class Region(_Part):
    start_line: int | None = Field(None, le=10**9)
    end_line: int | None = Field(None, le=10**9)


class PhysicalLocation(_Part):
    artifact_location: ArtifactLocation = ArtifactLocation()
    region: Region = Region()


class Location(_Part):
    physical_location: PhysicalLocation = PhysicalLocation()


class Configuration(_Part):
    level: Level | None = None


class Rule(_Part):
    id: str | None = None
    default_configuration: Configuration = Configuration()
    message_strings: dict[str, Message] = {}


class ComponentReference(_Part):
    index: int = -1


class RuleReference(_Part):
    id: str | None = None
    index: int = -1
    tool_component: ComponentReference = ComponentReference()


class Override(_Part):
    descriptor: RuleReference
    configuration: Configuration


class Invocation(_Part):
    execution_successful: bool = True
    rule_configuration_overrides: list[Override] = []


class Component(_Part):
    rules: list[Rule] = []
    global_message_strings: dict[str, Message] = {}


class Tool(_Part):
    driver: Component = Component()
    extensions: list[Component] = []


class Suppression(_Part):
    status: str = "accepted"


class Result(_Part):
    rule_id: str | None = None
    rule_index: int = -1
    rule: RuleReference = RuleReference()
    kind: str = "fail"
    level: Level | None = None
    message: Message = Message()
    locations: list[Location] = []
    suppressions: list[Suppression] | None = None
    baseline_state: str | None = None


class Run(_Part):
    tool: Tool = Tool()
    invocations: list[Invocation] = []
    original_uri_base_ids: dict[str, ArtifactLocation] = {}
    artifacts: list[Artifact] = []
    results: list[Result] | None = None
    """The standard keeps an empty list for a clean scan. With no list, the tool did not get as far as scanning."""


class Log(_Part):
    version: Literal["2.1.0"]
    runs: list[Run] = Field(min_length=1)
