"""Anthropic's memory tool, on rememo's notes."""

import asyncio
from collections.abc import Callable

from anthropic.lib.tools import ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool
from anthropic.types.beta import BetaCacheControlEphemeralParam, BetaMemoryTool20250818Command
from pydantic import ValidationError

from rememo.adapters.files import FileTree
from rememo.api.memory import Memory
from rememo.api.shelf import Topic
from rememo.errors import RememoError

__all__ = ["AsyncMemoryTool", "MemoryTool"]


class MemoryTool(BetaAbstractMemoryTool):
    """`/memories/a.md` is the note `<scope>:<topic>/a`."""

    def __init__(
        self,
        memory: Memory,
        *,
        topic: str = "memories",
        scope: str = "project",
        cache_control: BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._topic = Topic(memory, topic, scope)

    def _run(self, command: BetaMemoryTool20250818Command) -> str:
        try:  # The SDK hands on whatever the model sent, unchecked.
            checked = type(command).model_validate(command.to_dict(warnings=False))
        except ValidationError as error:
            problems = (f"{problem['loc'][0]}: {problem['msg']}" for problem in error.errors())
            raise ToolError(f"Bad arguments. {'; '.join(problems)}.") from None
        arguments = checked.model_dump(include=set(type(checked).model_fields) - {"command"})
        return self._on_tree(
            checked.command, lambda tree: getattr(tree, checked.command)(**arguments)
        )

    view = create = str_replace = insert = delete = rename = _run

    def clear_all_memory(self) -> str:
        return self._on_tree("clear", FileTree.clear)

    def _on_tree(self, action: str, work: Callable[[FileTree], str]) -> str:
        try:
            if action == "view":
                return self._topic.read(lambda shelf: work(FileTree(shelf)))
            return self._topic.change(action, lambda shelf: work(FileTree(shelf)), searches=True)
        except RememoError as error:
            raise ToolError(str(error)) from error


class AsyncMemoryTool(BetaAsyncAbstractMemoryTool):
    """`MemoryTool` for the asynchronous client."""

    def __init__(
        self,
        memory: Memory,
        *,
        topic: str = "memories",
        scope: str = "project",
        cache_control: BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._tool = MemoryTool(memory, topic=topic, scope=scope)

    async def _run(self, command: BetaMemoryTool20250818Command) -> str:
        return await asyncio.to_thread(self._tool._run, command)

    view = create = str_replace = insert = delete = rename = _run

    async def clear_all_memory(self) -> str:
        return await asyncio.to_thread(self._tool.clear_all_memory)
