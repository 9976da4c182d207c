"""Finds the punctuation that only repeats what the tree says: a last comma, a semicolon, a pair of parentheses."""

from __future__ import annotations

import re

from tree_sitter import Node as Syntax

from docfidelity.readers.code.language import Language, names, text_of

PARENTHESIZED = names("parenthesized_expression parenthesized_statements parenthesized_type")
COMMENTS = names("comment line_comment block_comment documentation_comment html_comment hash_bang_line shebang")
_MAY_BE_SPARE = names("( , ; |")
_CLOSERS = names(") ] } >")
_NEEDS_SEMICOLON = names("for_clause empty_statement")
_BINARY = names("binary_expression binary")
_UNARY = names("unary_expression unary unary_op_expression prefix_unary_expression await_expression")
_TERNARY = names("ternary_expression conditional_expression conditional")
_MEMBER = names("member_expression field_access member_access_expression selector_expression")
_SEQUENCES = names("sequence_expression comma_expression compound_statement")
_NAMES = names("identifier qualified_identifier scoped_identifier")
# What binds more tightly than any operator.
_PRIMARY = _NAMES | _MEMBER | PARENTHESIZED | names("""
    constant variable_name instance_variable this self true false null string string_literal template_string
    call_expression method_invocation invocation_expression function_call_expression member_call_expression
    field_expression subscript_expression index_expression array_access element_access_expression element_reference
    array jsx_element jsx_self_closing_element
""")  # fmt: skip
_UNCHAINED = names("== != === !== < <= > >= <=> **")
# Any other macro might give a last comma a meaning.
_LIST_MACRO = re.compile(r"vec|format|e?print(?:ln)?|write(?:ln)?|panic|(?:debug_)?assert(?:_eq|_ne)?|matches|derive")


def spare_among(children: list[Syntax], node: Syntax, parent: Syntax, language: Language, text: str) -> set[int]:
    """Return the ids of those children of a node that are punctuation without a meaning."""
    sort = node.type
    sorts = [child.type for child in children]
    if sort == "ERROR" or _MAY_BE_SPARE.isdisjoint(sorts):
        return set()
    code = [child for child, own in zip(children, sorts, strict=True) if own not in COMMENTS]
    spare: list[Syntax] = []
    if sort in PARENTHESIZED:
        if len(code) == 3 and not node.has_error and _is_spare_pair(node, code[1], parent, language, text):
            spare = [code[0], code[2]]
    elif sort == "union_type" and code[0].type == "|":
        spare = [code[0]]
    elif code[-1].type == "," and sort in ("where_clause", "match_arm") and not node.has_error:
        spare = [code[-1]]
    elif code[-1].type in _CLOSERS and _is_spare_comma(node, code, parent, language, text):
        spare = [code[-2]]
    if sort == "formal_parameters" and parent.type == "arrow_function" and len(code) - len(spare) == 3:
        plain = re.fullmatch(r"[\w$]+", text_of(code[1], text)) and not parent.child_by_field_name("return_type")
        spare += [code[0], code[-1]] if plain and not parent.child_by_field_name("type_parameters") else []
    if language.optional_semicolons and sort not in _NEEDS_SEMICOLON:
        separators = (";", ",") if sort == "object_type" else (";",)
        marks = [child for child in code if child.type in separators and not child.is_missing]
        spare += [mark for mark in marks if not (_in_loop_header(mark, node) or _in_loop_header(mark, parent))]
    return {child.id for child in spare}


def _in_loop_header(mark: Syntax, loop: Syntax) -> bool:
    is_loop = loop.type.endswith("for_statement")
    return is_loop and any(child.type in (")", "))") and child.start_byte > mark.start_byte for child in loop.children)


def _is_spare_comma(node: Syntax, code: list[Syntax], parent: Syntax, language: Language, text: str) -> bool:
    if len(code) < 4 or code[-2].type != "," or code[-3].type == ",":
        return False
    if any(child.is_error or child.is_missing for child in code):
        return False
    if node.type.startswith("token_"):
        name = parent.child(0) if parent.type in ("macro_invocation", "attribute") else None
        return bool(name and _LIST_MACRO.fullmatch(text_of(name, text)))
    if node.type == "type_parameters" and parent.type != "arrow_function":
        return True  # only before an arrow function could `<T>` be JSX
    return node.type not in language.telling_commas or sum(child.type == "," for child in code) > 1


def _is_spare_pair(pair: Syntax, inner: Syntax, parent: Syntax, language: Language, text: str) -> bool:
    """Whether the language's own rules make the parentheses spare. The shape of the tree has to agree, too."""
    if inner.type in _SEQUENCES or not language.precedence:
        return False
    if parent.type in language.slots or parent.type in PARENTHESIZED:
        return True
    if inner.type == "function_expression" and parent.type in ("call_expression", "member_expression"):
        return not _opens_statement(parent)  # there it would be a declaration
    if language.casts and inner.type in _NAMES:
        return False
    is_number = text[inner.start_byte].isdigit() and not inner.child_count
    tight = inner.type in _PRIMARY or is_number
    if parent.type in _TERNARY:
        is_branch = parent.start_byte < pair.start_byte
        return (
            tight or inner.type in _UNARY or _rank(inner, language, text) >= 0 or (is_branch and inner.type in _TERNARY)
        )
    if parent.type in _UNARY:
        return tight
    if parent.type in _MEMBER:
        # Parentheses end an optional chain, and `1.x` would be a number.
        return tight and not is_number and "?" not in text_of(inner, text)
    if parent.type in _BINARY and (outer := _rank(parent, language, text)) >= 0:
        operators = {_operator(parent, text), _operator(inner, text)}
        if inner.type not in _BINARY:
            return "**" not in operators and (tight or inner.type in _UNARY)
        if "??" in operators and operators & {"||", "&&"}:
            return False  # JavaScript refuses the mixture
        is_left = parent.start_byte == pair.start_byte
        own = _rank(inner, language, text)
        return own > outer or (own == outer and is_left and operators.isdisjoint(_UNCHAINED))
    return False


def _opens_statement(node: Syntax) -> bool:
    holder = node.parent
    while holder and holder.start_byte == node.start_byte and holder.type != "expression_statement":
        holder = holder.parent
    return holder is None or holder.type in ("expression_statement", "export_statement")


def _operator(node: Syntax, text: str) -> str:
    operator = node.child_by_field_name("operator")
    return text_of(operator, text) if operator else ""


def _rank(node: Syntax, language: Language, text: str) -> int:
    """Return the precedence of a binary expression, or -1."""
    return language.precedence.get(_operator(node, text), -1) if node.type in _BINARY else -1
