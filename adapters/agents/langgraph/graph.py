"""The agent that the dev server runs: one node, which calls the model until it ends the turn."""

from operator import add
from typing import Annotated, TypedDict

import httpx
from langchain_core.runnables import RunnableConfig
from langgraph.graph import START, StateGraph

client = httpx.AsyncClient(timeout=None)


class State(TypedDict):
    """All that the user has said in the thread."""

    texts: Annotated[list[str], add]


async def turn(state: State, config: RunnableConfig) -> None:
    """Take steps for as long as the model asks for them."""
    order = "tool"
    while order == "tool":
        response = await client.post(f"{config['metadata']['model_url']}/turn", json=state)
        order = response.json()["do"]
    if order == "fail":
        raise RuntimeError("the model failed the turn")


graph = StateGraph(State).add_node(turn).add_edge(START, "turn").compile()
