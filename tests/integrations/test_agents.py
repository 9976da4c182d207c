import asyncio
import sys

import pytest
from samples import DAMAGED, OAR, PRICES, REPRICED

from docfidelity import Expect, Guard, History
from docfidelity.integrations.pydantic_ai import guarded
from docfidelity.testing import assert_preserved


def agent_that_says(*replies, validator):
    from pydantic_ai import Agent
    from pydantic_ai.messages import ModelResponse, TextPart
    from pydantic_ai.models.function import FunctionModel

    prompts = []

    def model(messages, info):
        prompts.append(messages[-1].parts[-1].content)
        return ModelResponse(parts=[TextPart(replies[len(prompts) - 1])])

    async def stream(messages, info):
        for line in replies[0].splitlines(keepends=True):
            yield line

    agent = Agent(FunctionModel(model, stream_function=stream), retries=1)
    agent.output_validator(validator)
    return agent, prompts


def test_pydantic_ai_retries_with_feedback():
    agent, prompts = agent_that_says(DAMAGED, REPRICED, validator=guarded(Guard(PRICES, allow=OAR)))
    assert asyncio.run(agent.run("An oar costs 64.")).output == REPRICED
    assert "4,fender,18" in prompts[1]


def test_pydantic_ai_repairs_on_the_last_try_or_fails():
    from pydantic_ai import UnexpectedModelBehavior

    agent, prompts = agent_that_says(DAMAGED, DAMAGED, validator=guarded(lambda run: Guard(run.deps, allow=OAR)))
    assert (asyncio.run(agent.run("", deps=PRICES)).output, len(prompts)) == (REPRICED, 2)
    for validator in (
        guarded(Guard(PRICES, allow=OAR), repair=False),
        guarded(Guard(PRICES, require=Expect(OAR, to=1))),
    ):
        with pytest.raises(UnexpectedModelBehavior):
            asyncio.run(agent_that_says(DAMAGED, DAMAGED, validator=validator)[0].run(""))


def test_pydantic_ai_does_not_judge_a_stream_before_its_end():
    async def streamed():
        agent, _ = agent_that_says(REPRICED, validator=guarded(Guard(PRICES, allow=OAR)))
        async with agent.run_stream("") as result:
            return [text async for text in result.stream_output(debounce_by=None)]

    assert asyncio.run(streamed())[-1] == REPRICED


def test_the_mcp_server(tmp_path):
    from mcp import Client, StdioServerParameters

    served, outside = tmp_path / "served", tmp_path / "outside"
    for folder in (served / "sub", outside):
        folder.mkdir(parents=True)
        (folder / "b.csv").write_text(PRICES)
    (file := served / "a.csv").write_text(PRICES)
    (served / "link.csv").symlink_to(outside / "b.csv")
    (served / "sub" / ".docfidelity").symlink_to(outside)

    async def session():
        server = StdioServerParameters(command=sys.executable, args=["-m", "docfidelity", "mcp", str(served)])
        async with Client(server) as client:

            async def call(tool, path="a.csv", **arguments):
                result = await client.call_tool(tool, {"path": path, **arguments})
                return result.content[0].text if result.is_error else result.structured_content

            tools = {tool.name: tool.annotations.read_only_hint for tool in (await client.list_tools()).tools}
            assert tools == {"snapshot": False, "list_paths": True, "check": True, "repair": False}
            assert "call snapshot before the edit" in await call("check")
            assert await call("snapshot") == {"version": 1}
            assert OAR in (await call("list_paths", containing="id=2"))["paths"]
            file.write_text(DAMAGED)
            verdict = await call("check", allow=[OAR])
            assert (verdict["ok"], len(verdict["requested"]), len(verdict["collateral"])) == (False, 1, 1)
            assert "did you mean 'price'" in await call("check", allow=["row/prize"])
            assert (await call("repair", require={OAR: "64"}))["written"]
            assert (await call("check", allow=[OAR]))["ok"]
            for path in ("../outside/b.csv", str(outside / "b.csv"), "link.csv", "sub/b.csv"):
                assert "outside the served folders" in await call("snapshot", path)
            assert "outside the served folders" in await call("list_paths", "link.csv")

    asyncio.run(session())
    assert (file.read_text(), History.of(file).files(-1)) == (REPRICED, {"a.csv": DAMAGED.encode()})
    assert [path.name for path in outside.iterdir()] == ["b.csv"]


def test_assert_preserved_lists_the_changes():
    assert_preserved(PRICES, REPRICED, allow=OAR)
    with pytest.raises(AssertionError) as caught:
        assert_preserved(PRICES, DAMAGED, name="a.csv")
    assert str(caught.value).splitlines() == [
        "the spreadsheet document was not preserved (score 0.5122)",
        f"  a.csv:3: critical: {OAR}: price changed from '61' to '64'",
        "  a.csv:5: critical: row[id=4]: row deleted: '4,fender,18'",
    ]
