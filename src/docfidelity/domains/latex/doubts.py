"""Where LaTeX may be read by other rules than its usual ones, so that nothing shows whether spacing counts."""

from __future__ import annotations

import re

# The environments, of LaTeX and of common packages, whose content is set as text or read as commands.
_USUAL_ENVIRONMENT = re.compile(
    r"""(?ix:
      document | abstract | titlepage | appendix | appendices | frontmatter | keywords? | acks | acknowledge?ments?
    | center | flushleft | flushright | quot(?:e|ation) | displayquote | verse | minipage | multicols | landscape
    | spacing | (?:single|onehalf|double)space | tiny | (?:script|footnote|normal)size | small | large | huge
    | sloppypar | samepage | adjustbox | adjustwidth | otherlanguage | CJK | letter | thebibliography | theindex
    | (?:compact|inpara)?(?:itemize|item|enumerate|enum|description|desc) | (?:triv)?list | questions | parts
    | (?:sub|wrap|sideways|margin)?(?:figure|table) | threeparttable | tablenotes | tabbing | array
    | tabular[xy]? | longtable | supertabular | xltabular | tabu | (?:long)?tblr | NiceTabular
    | picture | tikzpicture | circuitikz | scope | (?:semilog[xy]|loglog)?axis | pgfonlayer | subequations
    | frame | (?:alert|example)?block | columns? | overprint | tcolorbox | mdframed | framed | shaded
    | algorithm(?:ic)? | IEEE(?:keywords|biography|proof)
    | theorem | thm | lemma | lem | proposition | prop | corollary | cor | conjecture | claim | fact | axiom
    | definition | defn | assumption | notation | remark | rem | note | proof | problem | exercise | solution
    )\*?""",
    re.VERBOSE,
)
_NEW_ENVIRONMENT = re.compile(
    r"\\(?:(?:re)?newenvironment|NewDocumentEnvironment|newtheorem|declaretheorem|newlist|newtcolorbox)"
    r"\*?\s*+(?:\[[^\]]*+\])?\{([^{}]++)\}"
)
_OTHER_RULES = re.compile(
    r"""
      \\(?: obeylines | obeyspaces | obeycr | endlinechar | verbatim | VerbatimEnvironment | alltt  # spacing is set
          | (?:Make|Define)ShortVerb | lstMakeShortInline | newmint(?:inline)?  # new marks for code
          | mint | directlua | luaexec | luadirect | py[bcsv]? | sage | Sexpr   # code in another language
        ) (?![A-Za-z@])
    | \\catcode \s*+ (?: `\\?(?:\^\^[IM]|[ %]) | (?:9|13|32|37)\b )             # a tab, line end, space or percent sign
    | ^<<.*>>=                                                                  # a chunk of Sweave or knitr
    """,
    re.VERBOSE | re.MULTILINE,
)
_PLAINLY_LATEX = re.compile(
    r"""
      \\(?: begin | emph | text(?:bf|it|tt|sc) | label | (?:eq|[cC])?ref | cite[pt]? | footnote | frac ) [\[{]
    | \\item\b
    | (?<![\w$]) \$ [^\s$"'] (?:[^$"\n]{0,80} [^\s$"'/:=])? \$ (?![\w${(])  # a formula, not a shell's variables
    """,
    re.VERBOSE,
)
_COMMENT = re.compile(r"(?<![\\`])%")


def own_environments(text: str) -> set[str]:
    return set(_NEW_ENVIRONMENT.findall(text))


def may_be_listing(environment: str, body: str) -> bool:
    """Tell whether an environment is neither a well-known one nor plainly filled with LaTeX."""
    return not (_USUAL_ENVIRONMENT.fullmatch(environment) or _PLAINLY_LATEX.search(body))


def other_rules(text: str) -> list[int]:
    """Return the offsets of the commands after which spacing may count."""
    starts = (match.start() for match in _OTHER_RULES.finditer(text))
    return [at for at in starts if not _COMMENT.search(text, text.rfind("\n", 0, at) + 1, at)]
