"""Write small SYNTHETIC transcripts, and collect them."""

import json
from datetime import UTC, datetime, timedelta
from itertools import count

from postmortems.transcripts.addresses import Defaults
from postmortems.transcripts.documents import collect
from postmortems.transcripts.files import find_sessions
from postmortems.transcripts.options import ReadingOptions
from postmortems.transcripts.sessions import Lane

FOLDER = "/nowhere/shop"
SECRET = "SECRET-CANARY"
TWO_MUST_FIXES = f"## Must Fix\n- Tax is added twice (`shop/tax.py:12`). See {SECRET}\n- The lock leaks\n  - {SECRET}"
_ticks = count()


def tick():
    return (datetime(2026, 7, 21, 9, tzinfo=UTC) + timedelta(seconds=next(_ticks))).isoformat()


def time_ordered_id():
    return f"{next(_ticks):08x}-0000-7000-8000-000000000000"


def write_lines(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


class ClaudeFile:
    """Each request costs 1 input token, 10 of output, 100 read from the cache and 1,000 written to it."""

    def __init__(self, branch="tax", folder=FOLDER, model="claude-opus-4-6"):
        self.id = time_ordered_id()
        self.branch = branch
        self.folder = folder
        self.model = model
        self.lines = []
        self.subagents = {}

    def add(self, kind, **fields):
        place = {"cwd": self.folder, "gitBranch": self.branch, "sessionId": self.id}
        self.lines.append({"type": kind, "timestamp": tick(), **place, **fields})
        return self

    def prompt(self, text=SECRET, **fields):
        return self.add("user", message={"content": text}, **fields)

    def command(self, name):
        return self.prompt(f"<command-message>{name}</command-message>\n<command-name>/{name}</command-name>")

    def request(self, block, stop_reason, **fields):
        usage = {
            "input_tokens": 1,
            "output_tokens": 10,
            "cache_read_input_tokens": 100,
            "cache_creation_input_tokens": 1000,
        }
        message = {"id": f"msg_{next(_ticks)}", "model": self.model, "stop_reason": stop_reason, "usage": usage}
        return self.add("assistant", message=message | {"content": [block]}, effort="high", **fields)

    def say(self, text="Done.", stop_reason="end_turn", **fields):
        return self.request({"type": "text", "text": text}, stop_reason, **fields)

    def call(self, tool, **arguments):
        call_id = f"toolu_{next(_ticks)}"
        self.request({"type": "tool_use", "id": call_id, "name": tool, "input": arguments}, "tool_use")
        return call_id

    def result(self, call_id, detail, **fields):
        block = {"type": "tool_result", "tool_use_id": call_id, "content": SECRET, **fields}
        return self.add("user", message={"content": [block]}, toolUseResult=detail)

    def start(self, agent_type, description="Look at it"):
        """Dispatch a subagent, and return the call's id, the agent's id and its file."""
        call_id = self.call("Agent", subagent_type=agent_type, description=description, prompt=SECRET)
        agent_id = f"a{next(_ticks)}"
        self.subagents[agent_id] = ClaudeFile(self.branch, self.folder, self.model).prompt()
        self.subagents[agent_id].id = self.id
        return call_id, agent_id, self.subagents[agent_id]

    def dispatch(self, agent_type, answer, description="Look at it"):
        """Dispatch a subagent that makes two requests."""
        call_id, agent_id, agent = self.start(agent_type, description)
        agent.result(agent.call("Bash", command=SECRET), {"stdout": SECRET}).say(answer)
        content = [{"type": "text", "text": answer}]
        return self.result(call_id, {"status": "completed", "agentId": agent_id, "content": content})

    def link(self, number, repo="acme/shop"):
        self.lines.append({"type": "pr-link", "timestamp": tick(), "prNumber": number, "prRepository": repo})
        return self

    def resumed(self):
        copy = ClaudeFile(self.branch, self.folder, self.model)
        copy.lines = [line | {"sessionId": copy.id} for line in self.lines]
        return copy

    def save(self, root):
        project = root / "claude/projects/shop"
        for agent_id, agent in self.subagents.items():
            write_lines(project / self.id / f"subagents/agent-{agent_id}.jsonl", agent.lines)
        return write_lines(project / f"{self.id}.jsonl", self.lines)


class CodexFile:
    """Each request costs 900 input tokens, 100 more from the cache, and 10 of output."""

    def __init__(self, branch="tax", remote="git@github.com:Acme/Shop.git", folder=FOLDER, **meta):
        self.id = time_ordered_id()
        self.requests = 0
        self.lines = []
        git = {"branch": branch, "repository_url": remote, "commit_hash": "c0ffee1"}
        self.add("session_meta", id=self.id, cwd=folder, git=git, **meta)

    def add(self, kind, **payload):
        self.lines.append({"timestamp": tick(), "type": kind, "payload": payload})
        return self

    def event(self, kind, **fields):
        return self.add("event_msg", type=kind, **fields)

    def count(self):
        self.requests += 1
        last = {"input_tokens": 1000, "cached_input_tokens": 100, "output_tokens": 10}
        total = {name: tokens * self.requests for name, tokens in last.items()}
        for _ in range(2):
            self.event("token_count", info={"total_token_usage": total, "last_token_usage": last})
        return self

    def begin(self, prompt=SECRET, turn_id=None):
        self.event("task_started", turn_id=turn_id or time_ordered_id())
        self.add("turn_context", model="gpt-5.5", effort="low")
        self.add("response_item", type="function_call_output", output=SECRET)
        return self.event("user_message", message=prompt).count()

    def turn(self, prompt=SECRET, answer="Done.", turn_id=None):
        return self.begin(prompt, turn_id).event("task_complete", last_agent_message=answer)

    def fork(self):
        fork = CodexFile(forked_from_id=self.id)
        fork.lines += [line | {"timestamp": tick()} for line in self.lines]
        fork.requests = self.requests
        return fork

    def save(self, root, folder="sessions/2026/07/21"):
        return write_lines(root / "codex" / folder / f"rollout-{self.id}.jsonl", self.lines)


def review_output(*priorities):
    findings = []
    for number, priority in enumerate(priorities, 1):
        location = {"absolute_file_path": f"{FOLDER}/shop/tax.py", "line_range": {"start": number}}
        title = f"[P{priority}] Fault {number}"
        findings.append({"title": title, "body": SECRET, "priority": priority, "code_location": location})
    correctness = "patch is incorrect" if findings else "patch is correct"
    return {"findings": findings, "overall_correctness": correctness, "overall_explanation": SECRET}


def built_in_review(*priorities, **meta):
    """Return the child of Codex's built-in review."""
    return CodexFile(source={"subagent": "review"}, **meta).turn(answer=json.dumps(review_output(*priorities)))


def read_sessions(root, options=None):
    sessions = []
    problems = []
    for lane in Lane:
        if (root / lane).exists():
            found = find_sessions(lane, root / lane)
            problems += found.problems
            for files in found.sessions:
                session, its_problems = files.read(options or ReadingOptions())
                problems += its_problems
                if session:
                    sessions.append(session)
    return sessions, problems


def collected(root, options=None, since=None, **defaults):
    options = options or ReadingOptions()
    sessions, _ = read_sessions(root, options)
    return collect(sessions, Defaults(**{"repo": "acme/shop"} | defaults), options.surfaces_of, since)


def runs_in(collection):
    return [document.content for document in collection.documents if document.content["type"] == "measurement"]


def other_tokens(collection, token_class="output"):
    return sum(row["other"]["tokens"][token_class] for row in collection.sums if "other" in row)
