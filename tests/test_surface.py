"""What programs may depend on. A name is added here on purpose, and never taken away."""

import importlib
import subprocess
import sys

import pytest

PUBLIC = {
    "docfidelity": """Allow Cause Change ChangeKind Comparison DocFidelityError Document Domain EditRequest EditResult
        Expect Failure Guard History LimitExceeded Limits Loss MissingExtra Outcome PolicyError Problem Repair Severity
        Span UnknownDomain UnreadableDocument Verdict __version__ compare compare_many detect parse score score_many
        validate Convert Regroup Replace Sorted Unique""",
    "docfidelity.core": """FREE VALUE Aligns Breach ChangeKind Combines Difference Domain EditPair File Format HasEdits
        Milliseconds
        Line Node Options Packed Range Severity Sniffs Source Tokens
        Transcript Validates Value comment compare_documents day
        group_spans invalid number opaque operand require show squeeze
        LimitExceeded UnreadableDocument Side Place common common_ends hunks long_hunks pair_up
        grouped standing tell_as_one tell_with_cause tell_within likely_pairs charset encode
        pair_positions span_over tell_with_field
        Excerpt Seams as_original near_changes newly_read read_once remembered starts_line walk_content""",
    "docfidelity.guard": """Allow AsyncEditor EditRequest EditResult Editor Expect Guard History Outcome Repair Snapshot
        Verdict Convert Regroup Replace Requirement Shortfall Sorted Unique policy_schema""",
    "docfidelity.relay": """AgentEditor EditPair EditorFailure Environment FaithfulSimulation FaultySimulation
        PatchEditor RewriteEditor Run Step Summary arun_relay load_delegate52 load_runs round_trip run_relay run_relays
        summarize GuardedEditor Lead Endpoint Estimate estimate""",
    "docfidelity.testing": "assert_preserved check_domain",
    "docfidelity.integrations.pydantic_ai": "guarded",
}


@pytest.mark.parametrize("name", PUBLIC)
def test_public_names(name):
    module = importlib.import_module(name)
    assert sorted(module.__all__) == sorted(PUBLIC[name].split())
    assert all(hasattr(module, one) for one in module.__all__)


def loaded_by(code):
    done = subprocess.run(
        [sys.executable, "-c", f"{code}\nimport sys; print(*sys.modules)"], capture_output=True, check=True
    )
    return set(done.stdout.decode().split())


def test_importing_loads_no_parser_and_no_command_line_library():
    loaded = loaded_by("import docfidelity")
    heavy = {"lark", "lxml", "pyparsing", "ruamel", "numpy", "click", "rich", "rdkit", "pydot", "sqlite3", "asyncio"}
    assert not heavy & loaded
    assert not [name for name in loaded if name.startswith(("docfidelity.domains", "docfidelity.readers"))]


def test_listing_domains_imports_none_and_detecting_by_name_only_one():
    loaded = loaded_by("from docfidelity.cli import main; main(['domains'])")
    assert not [name for name in loaded if name.startswith("docfidelity.domains.")]
    loaded = loaded_by("import docfidelity; docfidelity.detect('x', name='a.srt')")
    assert {name.split(".")[2] for name in loaded if name.startswith("docfidelity.domains.")} == {"subtitles"}
