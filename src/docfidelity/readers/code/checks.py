"""What the grammars accept, and the languages' own parsers refuse.

Each check is given a node of one type, its parent and the text, and returns what is wrong, if anything.
"""

from __future__ import annotations

import re
from itertools import pairwise

from tree_sitter import Node as Syntax

from docfidelity.readers.code.language import names, text_of
from docfidelity.readers.code.spare import COMMENTS

_EFFECTS = names("""
    assignment_expression update_expression method_invocation object_creation_expression switch_expression
    invocation_expression postfix_unary_expression prefix_unary_expression await_expression
    conditional_access_expression
""")
_DEFINITION = re.compile(r"function[\s*]*+\(|class\s*+\{")
_CUT_TEST = re.compile(r"\[\[\s++-[a-z]\s++\]\]")
_SHELL_OPENERS = names("then else do {")
_SHELL_CLOSERS = names("fi done } elif_clause else_clause")


def _code(node: Syntax) -> list[Syntax]:
    return [child for child in node.children if child.type not in COMMENTS]


def has_effect(statement: Syntax, parent: Syntax, text: str) -> str | None:
    """In Java and C#, only some expressions are statements."""
    is_sound = _code(statement)[0].type in _EFFECTS or parent.type == "switch_rule" or statement.has_error
    return None if is_sound else "an expression is no statement here"


def is_handled(statement: Syntax, parent: Syntax, text: str) -> str | None:
    is_sound = any(child.type in ("catch_clause", "finally_clause") for child in statement.children)
    return None if is_sound else "a 'try' has no 'catch' and no 'finally'"


def constructs_its_class(constructor: Syntax, parent: Syntax, text: str) -> str | None:
    holder = parent.parent
    own, of_holder = (node and node.child_by_field_name("name") for node in (constructor, holder))
    is_sound = not (own and of_holder) or text_of(own, text) == text_of(of_holder, text)
    return None if is_sound else "a method has no type, or a constructor is not named after its class"


def is_named_function(statement: Syntax, parent: Syntax, text: str) -> str | None:
    return "a definition has no name" if _DEFINITION.match(text, statement.start_byte) else None


def is_initialised(declarator: Syntax, parent: Syntax, text: str) -> str | None:
    """In TypeScript, one that has a type or is declared may have its value elsewhere."""
    start = parent.start_byte
    is_bare = (
        declarator.child_count == 1 and text.startswith("const", start) and not text.endswith("declare ", 0, start)
    )
    return "a constant has no value" if is_bare else None


def has_no_hole(members: Syntax, parent: Syntax, text: str) -> str | None:
    """Only an array may leave an item out."""
    sorts = [child.type for child in _code(members)]
    has_hole = any(follower == "," and mark in ("(", "{", ",") for mark, follower in pairwise(sorts))
    return "a comma has nothing before it" if has_hole else None


def closes_its_tag(element: Syntax, parent: Syntax, text: str) -> str | None:
    tags = (element.child_by_field_name(field) for field in ("open_tag", "close_tag"))
    opening, closing = (tag and tag.child_by_field_name("name") for tag in tags)
    is_sound = (opening and text_of(opening, text)) == (closing and text_of(closing, text))
    return None if is_sound else "a tag is closed by another"


def is_spread(expression: Syntax, parent: Syntax, text: str) -> str | None:
    """Among the attributes of a tag, braces can only spread an object."""
    is_attribute = parent.type in ("jsx_opening_element", "jsx_self_closing_element")
    return "an attribute has no name" if is_attribute and _code(expression)[1].type != "spread_element" else None


def php_declare(statement: Syntax, parent: Syntax, text: str) -> str | None:
    is_strict = "strict_types" in text[statement.start_byte : statement.start_byte + len("declare ( strict_types")]
    return "';' is missing after 'declare'" if is_strict and statement.children[-1].is_named else None


def go_statement(statement: Syntax, parent: Syntax, text: str) -> str | None:
    return "a statement stands outside a function" if parent.type == "source_file" else None


def go_declaration(declaration: Syntax, parent: Syntax, text: str) -> str | None:
    if parent.type != "source_file":
        return None
    before = declaration.prev_named_sibling
    while before and before.type in COMMENTS:
        before = before.prev_named_sibling
    return None if before else "the 'package' line is missing"


def go_parameters(parameters: Syntax, parent: Syntax, text: str) -> str | None:
    """Either all have names or none has. The grammar may take the `a` of `(a, b int)` for a type."""
    own = [child for child in parameters.named_children if child.type not in COMMENTS]
    named = [child.child_by_field_name("name") is not None for child in own]
    types = [child for child, has_name in zip(own, named, strict=True) if not has_name]
    is_mixed = any(named) and (not named[-1] or not all(text_of(child, text).isidentifier() for child in types))
    return "only some parameters have a name and a type" if is_mixed else None


def rust_item(statement: Syntax, parent: Syntax, text: str) -> str | None:
    if parent.type not in ("source_file", "declaration_list"):
        return None
    before = statement.prev_sibling if statement.type == "empty_statement" else _code(statement)[0]
    return None if before and before.type == "macro_invocation" else "a statement stands outside a function"


def ruby_call(call: Syntax, parent: Syntax, text: str) -> str | None:
    """A variable takes no arguments, and a call without parentheses cannot be one of several items."""
    method, arguments = call.child_by_field_name("method"), call.child_by_field_name("arguments")
    if method and method.type.endswith("_variable"):
        return "a variable is called as a method"
    is_command = arguments is not None and text[arguments.start_byte] != "("
    is_item = parent.type == "array" or (parent.type == "argument_list" and call != parent.named_children[0])
    return "a comma is missing" if is_command and is_item else None


def shell_test(test: Syntax, parent: Syntax, text: str) -> str | None:
    is_cut = _CUT_TEST.fullmatch(text, test.start_byte, test.end_byte)
    return "a test has nothing to test" if is_cut else None


def shell_block(block: Syntax, parent: Syntax, text: str) -> str | None:
    sorts = [child.type for child in _code(block)]
    pairs = zip(sorts, [*sorts[1:], "fi"], strict=True)
    is_empty = any(opener in _SHELL_OPENERS and follower in _SHELL_CLOSERS for opener, follower in pairs)
    return "a block has no command" if is_empty else None
