"""The languages, each as a table, and how a file's name or first line picks one."""

from __future__ import annotations

import re

import attrs
from tree_sitter import Node as Syntax

from docfidelity.readers.code import checks, css, gaps, literals, misread
from docfidelity.readers.code.language import Language, Lexer, groups, levels, names
from docfidelity.readers.code.literals import exact, number, verbatim
from docfidelity.readers.code.naming import go_receiver

_C_OPERATORS = "??, ||, &&, |, ^, &, == != === !==, < <= > >= instanceof in, <=>, << >> >>>, + -, * / %, **"
_BRANCHES = names("""
    if_statement else_clause else_if_clause while_statement do_statement
    for_statement for_in_statement enhanced_for_statement foreach_statement for_range_loop
""")
_JAVA_CHECKS = {
    "expression_statement": checks.has_effect,
    "constructor_declaration": checks.constructs_its_class,
    "try_statement": checks.is_handled,
}
_JAVA_RESERVED = names("else catch finally case public private protected static")


def _braced(types: str, **others: str) -> dict[str, str]:
    return dict.fromkeys(types.split(), "{") | others


def _lexers(lexer: Lexer, types: str) -> dict[str, Lexer]:
    return dict.fromkeys(types.split(), lexer)


def _holds_members(node: Syntax) -> bool:
    """An object is a block of members if it has a name or a method. Any other is a part of its expression."""
    if node.type not in ("object", "object_type"):
        return True
    if any(member.type == "method_definition" for member in node.children):
        return True
    holder = node.parent
    while holder and holder.type in ("pair", "object", "as_expression", "satisfies_expression"):
        holder = holder.parent
    if holder and holder.type == "arguments" and (call := holder.parent):
        return call.parent is not None and call.parent.type == "export_statement"
    named = ("variable_declarator", "assignment_expression", "export_statement", "type_alias_declaration")
    return holder is not None and holder.type in named


JAVASCRIPT = Language(
    name="JavaScript",
    grammar="tree_sitter_javascript.language",
    bodies=_braced(
        "statement_block class_body switch_body interface_body enum_body object object_type",
        switch_case=":",
        switch_default=":",
    ),
    is_body=_holds_members,
    branches=_BRANCHES,
    prefixes=names("decorator"),
    wrappers=names("""
        export_statement expression_statement await_expression lexical_declaration variable_declaration
        ambient_declaration
    """),
    kinds=groups(
        function="generator_function_declaration function_signature",
        method="method_signature abstract_method_signature",
        field="public_field_definition",
        property="pair property_signature shorthand_property_identifier",
        variable="lexical_declaration",
        variant="enum_assignment property_identifier",
        type="type_alias_declaration",
        namespace="internal_module",
        case="switch_case switch_default",
        **{"class": "abstract_class_declaration", "for": "for_in_statement"},
    ),
    lexers={
        **_lexers(exact, "template_string template_literal_type regex"),
        "string": literals.script_string,
        "number": number,
        "jsx_element": literals.jsx_element,
    },
    checks={
        "expression_statement": checks.is_named_function,
        "variable_declarator": checks.is_initialised,
        **dict.fromkeys(["arguments", "object", "object_pattern"], checks.has_no_hole),
        "jsx_element": checks.closes_its_tag,
        "jsx_expression": checks.is_spread,
        "try_statement": checks.is_handled,
    },
    reserved=names("else catch finally case"),
    misread=misread.SCRIPT,
    gap=gaps.javascript,
    spaced=True,
    optional_semicolons=True,
    precedence=levels(_C_OPERATORS),
    slots=names("""
        return_statement throw_statement variable_declarator assignment_expression augmented_assignment_expression
        arguments array pair arrow_function jsx_expression template_substitution spread_element export_statement
        field_definition public_field_definition assignment_pattern type_annotation type_alias_declaration
    """),
)
"""The language of scripts, with JSX."""
TYPESCRIPT = attrs.evolve(JAVASCRIPT, name="TypeScript", grammar="tree_sitter_typescript.language_typescript")
TSX = attrs.evolve(
    JAVASCRIPT, name="TSX", grammar="tree_sitter_typescript.language_tsx", telling_commas=names("type_parameters")
)

GO = Language(
    name="Go",
    grammar="tree_sitter_go.language",
    bodies={
        **_braced("block field_declaration_list interface_type"),
        **_braced("expression_switch_statement type_switch_statement select_statement"),
        **dict.fromkeys(["import_spec_list", "var_spec_list", "const_declaration", "type_declaration"], "("),
        **dict.fromkeys(["expression_case", "type_case", "communication_case", "default_case"], ":"),
    },
    flattened=names("statement_list"),
    wrappers=names("expression_statement import_declaration var_declaration const_declaration type_declaration"),
    kinds=groups(
        variable="var_spec var_declaration short_var_declaration",
        type="type_alias",
        method="method_elem",
        switch="expression_switch_statement type_switch_statement",
        case="expression_case type_case communication_case default_case",
    ),
    qualifier=go_receiver,
    lexers={
        **_lexers(exact, "interpreted_string_literal raw_string_literal rune_literal"),
        **_lexers(number, "int_literal float_literal imaginary_literal"),
    },
    checks={
        **dict.fromkeys(["expression_statement", "assignment_statement", "short_var_declaration"], checks.go_statement),
        **dict.fromkeys(["if_statement", "for_statement", "return_statement", "block"], checks.go_statement),
        **dict.fromkeys(["import_declaration", "function_declaration", "type_declaration"], checks.go_declaration),
        "parameter_list": checks.go_parameters,
    },
    misread=misread.GO,
    gap=gaps.go,
    spaced=True,
    optional_semicolons=True,
    precedence=levels("||, &&, == != < <= > >=, + - | ^, * / % << >> & &^"),
    slots=names("if_statement for_statement expression_switch_statement expression_list argument_list"),
)

RUST = Language(
    name="Rust",
    grammar="tree_sitter_rust.language",
    bodies=_braced("block declaration_list field_declaration_list enum_variant_list match_block macro_definition"),
    prefixes=names("attribute_item"),
    wrappers=names("expression_statement try_expression await_expression"),
    kinds=groups(
        function="function_signature_item",
        variable="let_declaration",
        module="mod_item",
        variant="enum_variant",
        type="associated_type",
        case="match_arm",
        **{"import": "use_declaration"},
    ),
    lexers={
        **_lexers(exact, "string_literal raw_string_literal char_literal"),
        **_lexers(number, "integer_literal float_literal"),
    },
    checks=dict.fromkeys(["expression_statement", "let_declaration", "empty_statement"], checks.rust_item),
    misread=misread.RUST,
    telling_commas=names("tuple_expression tuple_type tuple_pattern"),
    precedence=levels("||, &&, == != < <= > >=, |, ^, &, << >>, + -, * / %"),
    slots=names("""
        if_expression while_expression match_expression return_expression let_declaration const_item arguments
        assignment_expression compound_assignment_expr
    """),
)

JAVA = Language(
    name="Java",
    grammar="tree_sitter_java.language",
    bodies=_braced(
        "block class_body interface_body enum_body constructor_body annotation_type_body switch_block module_body",
        switch_block_statement_group=":",
    ),
    branches=_BRANCHES,
    flattened=names("enum_body_declarations"),
    wrappers=names("expression_statement"),
    kinds=groups(
        constructor="compact_constructor_declaration",
        annotation="annotation_type_declaration",
        method="annotation_type_element_declaration",
        field="constant_declaration",
        variant="enum_constant",
        case="switch_block_statement_group switch_rule",
        **{"for": "enhanced_for_statement", "try": "try_with_resources_statement"},
    ),
    lexers={
        "string_literal": verbatim(literals.common_margin),
        "character_literal": exact,
        **_lexers(number, "decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal"),
        **_lexers(number, "decimal_floating_point_literal hex_floating_point_literal"),
    },
    checks=_JAVA_CHECKS,
    reserved=_JAVA_RESERVED,
    misread=misread.JAVA,
    precedence=levels(_C_OPERATORS),
    slots=names("return_statement throw_statement variable_declarator assignment_expression argument_list"),
)

C = Language(
    name="C",
    grammar="tree_sitter_c.language",
    bodies=_braced(
        "compound_statement field_declaration_list enumerator_list declaration_list",
        case_statement=":",
        preproc_if="\n",
        preproc_elif="\n",
        preproc_else="",
        preproc_ifdef="identifier",
        preproc_elifdef="identifier",
    ),
    branches=_BRANCHES,
    wrappers=names("expression_statement template_declaration"),
    kinds=groups(
        variable="declaration",
        macro="preproc_def preproc_function_def",
        include="preproc_include",
        ifdef="preproc_ifdef preproc_if",
        variant="enumerator",
        type="alias_declaration",
        **{"for": "for_range_loop", "else": "preproc_else", "elif": "preproc_elif preproc_elifdef"},
    ),
    lexers={
        **_lexers(exact, "string_literal raw_string_literal char_literal"),
        "number_literal": number,
        "preproc_directive": literals.directive_name,
        "preproc_arg": literals.macro_body,
    },
    simplified=gaps.with_ended_directives,
    gap=gaps.c,
    continues_lines=True,
    precedence=levels(_C_OPERATORS),
    # Not arguments: what is called may be a macro.
    slots=names("return_statement init_declarator assignment_expression condition_clause"),
    casts=True,
    macros=True,
)
CPP = attrs.evolve(C, name="C++", grammar="tree_sitter_cpp.language")

CSHARP = Language(
    name="C#",
    grammar="tree_sitter_c_sharp.language",
    bodies=_braced(
        "block declaration_list enum_member_declaration_list accessor_list switch_body",
        switch_section=":",
        file_scoped_namespace_declaration=";",
    ),
    branches=_BRANCHES,
    prefixes=names("#"),
    wrappers=names("global_statement expression_statement await_expression"),
    kinds=groups(
        namespace="file_scoped_namespace_declaration",
        function="local_function_statement",
        variable="local_declaration_statement",
        event="event_field_declaration",
        operator="conversion_operator_declaration",
        variant="enum_member_declaration",
        case="switch_section",
        **{"for": "foreach_statement"},
    ),
    lexers={
        **_lexers(exact, "string_literal verbatim_string_literal character_literal interpolation_format_clause"),
        **_lexers(verbatim(literals.closing_margin), "raw_string_literal interpolated_string_expression"),
        **_lexers(number, "integer_literal real_literal"),
        "preproc_arg": literals.macro_body,
        "preproc_else": literals.later_branches,
    },
    hides_branches=True,
    checks=_JAVA_CHECKS,
    reserved=_JAVA_RESERVED,
    precedence=levels(_C_OPERATORS),
    slots=names("""
        return_statement throw_statement variable_declarator assignment_expression argument arrow_expression_clause
    """),
    casts=True,
)

RUBY = Language(
    name="Ruby",
    grammar="tree_sitter_ruby.language",
    bodies={
        **dict.fromkeys(["body_statement", "block_body", "then", "else", "do", "begin", "ensure"], ""),
        "case": "when",
        "case_match": "in_clause",
    },
    suffixes=names("heredoc_body"),
    kinds=groups(
        method="singleton_method",
        assign="assignment operator_assignment",
        **{"if": "if_modifier", "unless": "unless_modifier", "while": "while_modifier", "class": "singleton_class"},
    ),
    lexers={
        **_lexers(exact, "string regex subshell delimited_symbol bare_string bare_symbol character uninterpreted"),
        **_lexers(number, "integer float"),
        "heredoc_body": verbatim(literals.ruby_margin),
    },
    spaced=True,
    continues_lines=True,
    optional_semicolons=True,
    closers=names("end"),
    checks={"call": checks.ruby_call},
    reserved=names("else elsif when rescue ensure end then do"),
    telling_commas=names("destructured_parameter destructured_left_assignment array_pattern"),
    precedence=levels("or and, ||, &&, <=> == === != =~ !~, < <= > >=, | ^, &, << >>, + -, * / %, **"),
    slots=names("if unless while until elsif if_modifier unless_modifier assignment operator_assignment"),
)

PHP = Language(
    name="PHP",
    grammar="tree_sitter_php.language_php",
    bodies=_braced(
        "compound_statement declaration_list enum_declaration_list switch_block",
        colon_block=":",
        case_statement=":",
        default_statement=":",
    ),
    branches=_BRANCHES,
    wrappers=names("expression_statement const_declaration property_declaration"),
    kinds=groups(
        const="const_element",
        property="property_element",
        variant="enum_case",
        case="default_statement",
        output="text text_interpolation",
        **{"for": "foreach_statement", "import": "namespace_use_declaration"},
    ),
    lexers={
        **_lexers(exact, "string encapsed_string shell_command_expression"),
        **_lexers(verbatim(literals.closing_margin), "heredoc nowdoc"),
        **_lexers(verbatim(extent=literals.php_output_extent), "text text_interpolation php_tag"),
        **_lexers(number, "integer float"),
    },
    checks={"try_statement": checks.is_handled, "declare_statement": checks.php_declare},
    misread=misread.PHP,
    # `.` is left out, since PHP 8 moved it.
    precedence=levels("??, ||, &&, |, ^, &, == != === !== <=>, < <= > >=, << >>, + -, * / %, **"),
    slots=names("return_statement assignment_expression augmented_assignment_expression argument"),
)

SHELL = Language(
    name="shell",
    grammar="tree_sitter_bash.language",
    bodies=_braced(
        "compound_statement",
        subshell="(",
        do_group="do",
        if_statement="then",
        elif_clause="then",
        else_clause="else",
        case_statement="in",
        case_item=")",
    ),
    suffixes=names("&"),
    wrappers=names("declaration_command"),
    kinds=groups(
        assign="variable_assignment",
        command="redirected_statement pipeline list negated_command declaration_command unset_command test_command",
        **{"for": "c_style_for_statement"},
    ),
    lexers={
        **_lexers(exact, "string expansion"),
        "heredoc_body": verbatim(literals.shell_margin, literals.shell_heredoc_extent),
    },
    checks={
        **dict.fromkeys(["if_statement", "elif_clause", "else_clause"], checks.shell_block),
        **dict.fromkeys(["do_group", "compound_statement"], checks.shell_block),
        "test_command": checks.shell_test,
    },
    misread=misread.SHELL,
    gap=gaps.shell,
    spaced=True,
    continues_lines=True,
    optional_semicolons=True,
    closers=names("fi done esac"),
)

CSS = Language(
    name="CSS",
    grammar="tree_sitter_css.language",
    bodies=_braced("block keyframe_block_list"),
    kinds=groups(rule="rule_set", declaration="declaration", keyframe="keyframe_block"),
    simplified=css.with_plain_conditions,
    lexers={
        "declaration": css.declaration,
        "selectors": css.selectors,
        **_lexers(css.value, "integer_value float_value color_value string_value plain_value keyword_query"),
    },
    misread=misread.CSS,
    gap=gaps.css,
    spaced=True,
)
"""The language of style sheets."""

# In the order in which they are tried on a text without a name: the more a grammar forgives, the later it comes.
LANGUAGES = (JAVASCRIPT, TYPESCRIPT, TSX, GO, RUST, JAVA, C, CPP, CSHARP, CSS, RUBY, SHELL)
_BY_SUFFIX = {
    f".{suffix}": language
    for language, suffixes in (
        (JAVASCRIPT, "js mjs cjs jsx"),
        (TYPESCRIPT, "ts mts cts"),
        (TSX, "tsx"),
        (GO, "go"),
        (RUST, "rs"),
        (JAVA, "java"),
        (C, "c"),
        (CPP, "h cc cpp cxx c++ hh hpp hxx"),
        (CSHARP, "cs"),
        (RUBY, "rb rake gemspec"),
        (PHP, "php phtml"),
        (SHELL, "sh bash"),
        (CSS, "css"),
    )
    for suffix in suffixes.split()
}
_BY_NAME = {
    **dict.fromkeys(["gemfile", "rakefile", "vagrantfile", "config.ru"], RUBY),
    **dict.fromkeys([".bashrc", ".bash_profile", ".bash_aliases", ".profile"], SHELL),
}
_BY_INTERPRETER = {
    "sh": SHELL,
    "bash": SHELL,
    "dash": SHELL,
    "ash": SHELL,
    "node": JAVASCRIPT,
    "ruby": RUBY,
    "php": PHP,
}
_INTERPRETER = re.compile(r"#![ \t]*(?:\S*/env[ \t]+(?:-\S+[ \t]+)*)?(?:\S*/)?([a-z]+)[\d.]*(?:\s|\Z)")


def language_named(name: str, head: str = "") -> Language | None:
    """Return the language that a file's name, or else its `#!` line or its `<?php`, stands for."""
    parts = name.rpartition("/")[2].lower().rstrip("~").split(".")
    # The name of a backup has one more extension.
    for base in (parts, parts[:-1] if parts[-1] in ("bak", "orig", "old", "new", "tmp", "save") else []):
        if language := _BY_NAME.get(".".join(base)) or (_BY_SUFFIX.get(f".{base[-1]}") if len(base) > 1 else None):
            return language
    if interpreter := _INTERPRETER.match(head):
        return _BY_INTERPRETER.get(interpreter[1])
    return PHP if head.lstrip().startswith("<?php") else None
