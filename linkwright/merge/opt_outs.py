"""Columns that say whether someone may be contacted, in which merging must keep the cautious value.

The rule `any` suits a column where yes forbids contact, such as "Opt out" or "Deceased": a yes in any row
wins. The rule `all` suits one where yes allows it, such as "Consent": a no in any row wins.
"""

import re
from collections.abc import Callable
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.schema.column_type import NULL_MARKS
from linkwright.schema.placeholders import written_placeholders
from linkwright.text.folding import fold_all
from linkwright.text.patterns import is_among, matching

CautiousRule = Literal["any", "all"]
CAUTIOUS_RULES = ("any", "all")
NO, SILENT, YES = -1, 0, 1
MAX_CELLS_TRIED = 1000

# Every pattern here is over folded text: lower case, without accents or punctuation.
_CHANNEL = (
    r"(contact|e ?mail|mail|post|call|(tele)?phone|sms|text|fax|solicit|market|newsletter)(s|ing|ings)?"
)
_REFUSAL = (
    rf"opt(ed|s)? ?out|unsub|suppress|(do ?not|dont) ?({_CHANNEL}|send|share|disturb|track|sell|use)|"
    rf"\b(no|not|never|stop|block|exclude)( to| from)? ?{_CHANNEL}\b|\b(dnc|dnm|dnd|tps|mps|fps)\b|"
    r"gone ?away|bounced?\b|black ?list|block ?list|"
    r"\b(no|not|non) (consent|opt(ed)? in|subscribed|contactable|mailable)|"
    r"(consent|permission).* (withdraw|revoke|refuse|denied|decline)|(withdr[ae]w|revoke|refuse).* consent|"
    r"abgemeldet|werbesperre|widerspruch|desabonn|desinscri|ne pas contacter|no contactar|afgemeld"
)
_DEATH = (
    r"deceased|\bdead\b|\bdied\b|death (date|flag|ind)|date of death|^death$|"
    r"verstorben|\bdecedee?\b|fallecid|overleden|deceduto|falecid"
)
_CONSENT = (
    r"consen[st]|opt(ed|s)? ?in\b|\bsubscribed?\b|\bpermission|contactable|mailable|\bgdpr\b|\balive\b|"
    rf"\b(ok|okay|may|can|allows?|accepts?|agreed?s?|receives?|wants?)( to| for| we| be)? ?{_CHANNEL}|"
    rf"{_CHANNEL} ?(ok|okay|allowed|permitted)\b|einwillig|zustimm|toestemming"
)
# These headers don't say what the column is for, so its values have to.
_ONLY_CHANNELS = rf"((by|via|{_CHANNEL}|preferences?|list|flag) ?)+"
_OTHER_CHANNELS = r"\be ?mail\w*|emails?\b|\w*phone\w*|\b(calls?|sms|texts?|fax|tps|dnc|bounced?)\b"
_STATUS = r"status|preference|subscription|\breason\b"

_YES_WORDS = r"^(y|yes|true|t|1|1 0|x|on|checked|ja|j|oui|si|sim|wahr|vrai)$"
_NO_WORDS = r"^(n|no|false|f|0|0 0|off|unchecked|nein|nee|non|nao|falsch|faux)$"
_FORBIDDING = rf"{_REFUSAL}|{_DEATH}|^(withdrawn|revoked|refused|declined|denied|not given|objected|out)$"
_ALLOWING = r"^(opt(ed)? ?in|in|subscribed|consented|alive|living|active|ok|not (deceased|opted out))$"


def cautious_rule(
    header: str, is_other_type: bool, cells: Callable[[], pa.ChunkedArray]
) -> CautiousRule | None:
    """Return the rule that keeps a column's cautious value, or None if the column isn't about contact.

    `header` is folded. `is_other_type` says that it suggests something other than a flag or a date, as
    "Address of deceased" does. `cells` is called only where the header leaves it open.
    """
    says_dead = re.search(_DEATH, header) and not is_other_type and "name" not in header
    if says_dead or re.search(_REFUSAL, header):
        return "any"
    if re.search(_CONSENT, header):
        return "all"
    if re.fullmatch(_ONLY_CHANNELS, header) and _holds_answers(cells()):
        return "all"
    if re.search(_STATUS, header) and matching(fold_all(pc.unique(cells())), f"{_REFUSAL}|{_DEATH}").any():
        return "all"
    return None


def plain_answers(values: pa.Array) -> np.ndarray:
    """Return YES or NO for each value that is a way of writing one of them, and otherwise SILENT."""
    folded = _folded(values)
    return np.select([matching(folded, _YES_WORDS), matching(folded, _NO_WORDS)], [YES, NO], SILENT)


def is_cautious(values: pa.Array, real: np.ndarray, rule: str) -> np.ndarray:
    """Return which values win under `any` or `all`. `real` leaves out empty ones and placeholders.

    Under `any`, whatever isn't a no counts as a yes, such as a tick, a reason or the date of an opt-out.
    """
    folded = _folded(values)
    says_no, allows = matching(folded, _NO_WORDS), matching(folded, _ALLOWING)
    forbids = matching(folded, _FORBIDDING) & ~allows
    if rule == "any":
        return forbids | matching(folded, _YES_WORDS) | (real & ~says_no & ~allows)
    return forbids | says_no


def forbids_contact(values: pa.Array, rule: str) -> np.ndarray:
    """Return which values of a column with this rule are opt-outs. Under any other rule, none is."""
    if rule not in CAUTIOUS_RULES:
        return np.zeros(len(values), bool)
    encoded = values.dictionary_encode()
    real = ~written_placeholders(encoded.dictionary, None)
    return is_cautious(encoded.dictionary, real, rule)[encoded.indices.to_numpy()]


def lifts_opt_out(old: pa.Array, new: pa.Array, rule: str) -> np.ndarray:
    return forbids_contact(old, rule) & ~forbids_contact(new, rule)


def is_about_post(header: str) -> bool:
    """Return whether an opt-out with this folded header holds for letters, and not just another channel."""
    rest, others = re.subn(_OTHER_CHANNELS, " ", header)
    return not others or bool(re.search(r"\bmail\b|\bpost|\bletter", rest))


def _holds_answers(cells: pa.ChunkedArray) -> bool:
    """Return whether most of the distinct values say yes or no."""
    distinct = pc.unique(cells.filter(pc.not_equal(cells, ""))[:MAX_CELLS_TRIED])
    real = distinct.filter(~written_placeholders(distinct, None))
    answers = matching(_folded(real), f"{_YES_WORDS}|{_NO_WORDS}|{_FORBIDDING}|{_ALLOWING}")
    return 2 * int(answers.sum()) > len(real)


def _folded(values: pa.Array) -> pa.Array:
    """Fold the values. A database's mark for an empty cell must not become the N that means no."""
    return fold_all(pc.if_else(is_among(values, NULL_MARKS), "", values))
