"""DOT graphs: nodes, edges and subgraphs, each with the attributes that it ends up with.

Quoting, separators, the order of statements and attributes, chains against single edges, a default against the same
value written out, and the direction in which an undirected edge is written carry no meaning.
pydot's parser gives neither lines nor comments and takes exponential time in nesting, so a lark grammar reads DOT.
"""

from __future__ import annotations

import re
from collections.abc import Hashable

from docfidelity.core import ChangeKind, Difference, Format, Node, Severity, Source, comment, tell_within
from docfidelity.domains.graphviz.attributes import OF_LOOKS
from docfidelity.domains.graphviz.graphs import DefaultsSet, Graph, orientations, oriented
from docfidelity.domains.graphviz.invariants import validate
from docfidelity.domains.graphviz.syntax import read_graphs
from docfidelity.readers.syntax import Token, align_comments, comment_text

_OPENING = re.compile(
    r'(?i)(?>\s++|(?://|#).*|/\*(?s:.*?)\*/)*+(?:strict\s+)?(?:di)?graph\b\s*+(?:"[^"]*+"|[\w.]++)?\s*+\{(?!\s*id\s)'
)


def _read(source: Source) -> Node:
    """Return the graph, or a document of graphs if the file has several."""
    remarks: list[Token] = []
    graphs = [Graph(source, block).tree() for block in read_graphs(source, remarks)]
    root = graphs[0] if len(graphs) == 1 else Node("document", children=graphs, weight=0, ordered=False)
    comments = [comment(comment_text(token.text), token.span) for token in remarks]
    children = sorted([*root.children, *comments], key=lambda child: child.span or ()) if comments else root.children
    for graph in graphs[len(graphs) == 1 :]:
        graph.weight, graph.lane = 1, "graphs"
    return root.replace(children=children, span=(0, len(source.text)))


def _align(old: Node, new: Node) -> tuple[Node, Node]:
    old, new = align_comments(old, new)
    comments = [child for child in new.children if child.kind == "comment"]
    others = [child for child in new.children if child.kind != "comment"]
    if old.kind == "graph":
        if new.kind != "graph":
            twin = min(others, key=lambda graph: graph.get("name") != old.get("name"))
            extra = [graph for graph in others if graph is not twin]
            new = twin.replace(children=[*twin.children, *comments, *extra], weight=0, lane=None)
        return _align_graphs(old, new)
    if new.kind == "graph":
        others = [new.replace(children=others, weight=1, lane="graphs")]
    return old, old.replace(children=others + comments, span=new.span)


def _align_graphs(old: Node, new: Node) -> tuple[Node, Node]:
    def without_known_defaults(graph: Node, other: Node) -> Node:
        # A default that is idle on one side only has not changed: what it covered has.
        children = [
            child
            for child in graph.children
            if child.kind != "default" or child.find_note(tuple) not in other.note(DefaultsSet)
        ]
        return graph if len(children) == len(graph.children) else graph.restated(children=children)

    if old.fields["kind"] == new.fields["kind"] == "graph":
        new = new.replace(children=list(oriented(new.children, orientations(old.children))))
    return without_known_defaults(old, new), without_known_defaults(new, old)


def _grade(difference: Difference) -> Severity | None:
    return (
        Severity.MINOR
        if difference.field and (difference.field in OF_LOOKS or difference.field.endswith("color"))
        else None
    )


def _fold_edges(differences: list[Difference]) -> None:
    """Tell the operators with the kind of graph that they follow from, and a reversed edge as one change."""
    kind = next((one for one in differences if one.node.kind == "graph" and one.field == "kind"), None)
    seen: dict[Hashable, Difference] = {}
    for edge in (one for one in differences if one.node.kind == "edge"):
        tail, head = edge.node.fields["tail"], edge.node.fields["head"]
        turned = f"the edge between {tail!r} and {head!r} is reversed"
        if kind and edge.field == "operator":
            kind.absorb([edge])
            edge.follows = True
        elif edge.field in ("tail", "head"):
            first = seen.setdefault(edge.node, edge)
            first.absorb([edge], turned if {first.after, edge.after} == {tail, head} else None)
        elif edge.came_or_went:
            lost = edge.kind is ChangeKind.DELETED
            if opposite := seen.pop((not lost, head, tail), None):
                opposite.absorb([edge], turned)
            else:
                seen[lost, tail, head] = edge


def _fold_named_nodes(differences: list[Difference]) -> None:
    """Naming a node creates it and makes it a member, so these follow from the text that names it."""
    naming = [one for one in differences if one.field in (None, "id", "tail", "head")]
    for inner, outer in ("member", ("node", "edge")), ("node", ("edge",)):
        tell_within(
            [one for one in naming if one.node.kind == inner], [one for one in naming if one.node.kind in outer]
        )


DOMAIN = Format(
    "graphviz",
    _read,
    critical={"edge.tail", "edge.head", "edge.operator", "graph.kind", "graph.strict", "node.id"}
    | {"edge.label", "edge.xlabel", "edge.headlabel", "edge.taillabel", "edge.dir"},
    major={"subgraph", "member"},
    grade=_grade,
    review=(_fold_edges, _fold_named_nodes),
    sniff=lambda source: 0.95 if _OPENING.match(source.head) else 0,
    validate=validate,
    pair_by={"graph": [lambda graph: (graph.fields.get("name"),)]},
    align=_align,
    align_pairs={"graph": _align_graphs},
)
