"""What the HTML standard says of each element and attribute, as far as a comparison needs it."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


SPACE = " \t\n\f"
HEADINGS = _names("h1 h2 h3 h4 h5 h6")
SECTIONS = _names("section article main aside nav header footer body head form table script")
VOID = _names(
    "area base basefont bgsound br col embed frame hr image img input keygen link meta param source track wbr"
)
IMPLIED = _names("html head body p li dt dd rt rp rb optgroup option colgroup caption thead tbody tfoot tr td th br")
"""The elements whose end tag a parser supplies or does without."""
RAW_TEXT = _names("script style title textarea xmp iframe noembed noframes plaintext")
PREFORMATTED = _names("pre textarea listing xmp plaintext")
HIDDEN = _names("head title base link meta script style template datalist noembed noframes param")
"""These take up no room, so the white space on both sides of one is a single run."""
BLOCKS = HEADINGS | _names("""
    address article aside blockquote body caption center col colgroup dd details dialog dir div dl dt fieldset
    figcaption figure footer form frame frameset header hgroup hr html legend li listing main menu nav ol optgroup
    option p plaintext pre search section source summary table tbody td tfoot th thead tr track ul xmp
""")  # fmt: skip
TEXTLESS = _names("html head table thead tbody tfoot tr colgroup select optgroup datalist frameset video audio picture")
"""White space between the children of these never shows."""
BOXES = _names("button select textarea svg math video audio object iframe canvas meter progress img input embed")
"""These stand in a line like a word, and the white space at their inner edges does not render."""
EMPHASIS = _names("b strong i em u")
PHRASES = EMPHASIS | _names("""
    a abbr acronym bdi bdo big br cite code data del dfn font ins kbd mark nobr q rp rt ruby s samp small span strike
    sub sup time tt var wbr
""")  # fmt: skip
"""These belong to their sentence, if they hold nothing but words."""
LABELS = HEADINGS | _names("title td th option button label legend caption summary dt")
"""The words of these are one value, and not sentences."""
RECORDS = HEADINGS | _names("tr img meta link input select textarea button iframe hr source option label title")
LISTS = _names("rel srcset imagesrcset sizes sandbox headers allow aria-describedby aria-labelledby d points")
"""The attributes whose items a formatter may put on lines of their own."""
BOOLEAN = _names("""
    allowfullscreen async autofocus autoplay checked compact controls default defer disabled formnovalidate hidden inert
    ismap itemscope loop multiple muted nomodule noshade novalidate nowrap open playsinline readonly required reversed
    selected
""")  # fmt: skip
