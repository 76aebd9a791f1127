"""Graphs that pause for a person. No model is behind them: a run's input says what it does.

Whatever really runs adds a line to `ledger.jsonl`, which a forked thread cannot hide.
"""

import json
import time
from pathlib import Path
from typing import TypedDict

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool
from langgraph.config import get_config
from langgraph.graph import START, StateGraph
from langgraph.types import interrupt


def record(entry):
    line = json.dumps({"thread": get_config()["configurable"]["thread_id"], "ran": entry})
    with Path("ledger.jsonl").open("a") as ledger:
        ledger.write(line + "\n")


@tool
def pay(to: str, usd: int) -> str:
    """Pays someone, which lasts for as long as there is a file named for them."""
    record({"to": to, "usd": usd})
    while Path(f"hold-{to}").exists():
        time.sleep(0.05)
    return f"paid {to} ${usd}"


@tool
def wipe(path: str) -> str:
    """Deletes a folder."""
    record({"path": path})
    return f"wiped {path}"


class Actor(BaseChatModel):
    """Plays the script that the first message carries: for each turn, a list of `[tool, args]`."""

    @property
    def _llm_type(self):
        return "actor"

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **_):
        turn = sum(message.type == "ai" for message in messages)
        turns = [*messages[0].additional_kwargs["script"], []]
        calls = [{"id": f"call-{turn}-{n}", "name": name, "args": args} for n, (name, args) in enumerate(turns[turn])]
        reply = AIMessage("I need your approval." if calls else "Finished.", tool_calls=calls)
        return ChatResult(generations=[ChatGeneration(message=reply)])


def agent(mode):
    gated = {"pay": True, "wipe": {"allowed_decisions": ["approve", "reject"]}}
    return create_agent(Actor(), [pay, wipe], middleware=[HumanInTheLoopMiddleware(gated, interrupt_mode=mode)])


class Questions(TypedDict):
    values: list
    answers: list


def ask(state):
    """Raises each of `values` from this one node, so that they all wait at one checkpoint."""
    answers = [interrupt(value) for value in state["values"]]
    record(answers)
    return {"answers": answers}


def graph_of(node):
    return StateGraph(Questions).add_node("ask", node).add_edge(START, "ask").compile()


batched = agent("batched")
per_call = agent("per_call")
asker = graph_of(ask)
nested = graph_of(graph_of(ask))
