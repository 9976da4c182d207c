"""The types of ADIF's fields, and the nodes that both of its forms are read into."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from docfidelity.core import Node, Range, Severity, Value, number
from docfidelity.readers.tables import column_names

CONTACT, HEADER = "contact", "header"
_OWN_OR_THEIRS = """gridsquare gridsquare_ext vucc_grids state cnty cnty_alt usaca_counties arrl_sect iota sota_ref
pota_ref wwff_ref darc_dok lat lon morse_key_type"""
_CASELESS = """call station_callsign operator owner_callsign contacted_op eq_call guest_op pfx band band_rx mode submode
cont prop_mode ant_path contest_id region ve_prov qsl_sent qsl_rcvd qsl_sent_via qsl_rcvd_via lotw_qsl_sent
lotw_qsl_rcvd eqsl_qsl_sent eqsl_qsl_rcvd eqsl_ag dcl_qsl_sent dcl_qsl_rcvd qso_complete qso_random force_init swl
silent_key credit_granted credit_submitted clublog_qso_upload_status hrdlog_qso_upload_status qrzcom_qso_upload_status
qrzcom_qso_download_status hamlogeu_qso_upload_status hamqth_qso_upload_status app_lotw_owncall app_lotw_mode
app_lotw_modegroup"""
_NUMBERS = """freq freq_rx tx_pwr rx_pwr cqz ituz dxcc my_cq_zone my_itu_zone my_dxcc age a_index k_index sfi ant_az
ant_el altitude my_altitude distance max_bursts nr_bursts nr_pings ten_ten uksmg fists fists_cc my_fists
iota_island_id my_iota_island_id app_lotw_numrec"""


class Misdeclared(NamedTuple):
    """A value whose tag declares another length, so that other programs would read something else."""

    text: str
    length: int

    def __str__(self) -> str:
        return f"{self.text} (declared length {self.length})"


def _time(text: str) -> str:
    return text + "00" if len(text) == 4 and text.isdigit() else text


_READERS: dict[str, Callable[[str], Value]] = {
    **{prefix + name: str.upper for name in _OWN_OR_THEIRS.split() for prefix in ("", "my_")},
    **dict.fromkeys(_CASELESS.split(), str.upper),
    **dict.fromkeys(_NUMBERS.split(), number),
    **dict.fromkeys(("time_on", "time_off"), _time),
}
Written = tuple[str, str | Misdeclared, Range]
"""A field's name in small letters, its text and its place."""


def names_of(written: Sequence[Written]) -> Iterable[str]:
    """A field that is repeated is named like `call.2`."""
    names = [name for name, _, _ in written]
    return names if len(set(names)) == len(names) else column_names(names)


def spans_of(written: Sequence[Written]) -> dict[str, Range]:
    return {name: span for name, (_, _, span) in zip(names_of(written), written, strict=True)}


def record(
    kind: str,
    written: Sequence[Written],
    children: Sequence[Node],
    span: Range,
    spans: Mapping[str, Range] | Callable[[], Mapping[str, Range]],
) -> Node:
    fields: dict[str, Value] = {}
    for name, (plain, text, _) in zip(names_of(written), written, strict=True):
        fields[name] = read(text) if type(text) is str and (read := _READERS.get(plain)) else text
    if kind == HEADER:
        return Node(kind, fields, children, span, spans, weight=0.1, ordered=False, severity=Severity.MINOR)
    return Node(kind, fields, children, span, spans, ("call", "qso_date", "time_on"), ordered=False)
