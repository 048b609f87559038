"""What a column holds: numbers, levels, or something that no model should learn from."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sbviz.sentences import listed
from sbviz.tables.indicators import TRUTH, distinct_texts, level_key, level_label, level_text
from sbviz.tables.numbers import MISSING, Cells, look_like_numbers, unsigned

MAX_LEVELS = 100
_FEW = 12
"""So many different values can be levels even if they are numbers, or hardly repeat."""
_RARE = 0.1
_SENTENCE_LENGTH = 40
_MINUS = ["-", "–"]

_TRUTH_PAIRS = [({"true", "t"}, {"false", "f"}), ({"yes", "y"}, {"no", "n"}), ({"1"}, {"0"})]
_NUMBER_TYPES = {"floating", "integer", "mixed-integer-float", "decimal", "complex", "empty"}
_DATE_TYPES = {"datetime64", "datetime", "date", "timedelta64", "timedelta", "time", "period"}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d\d?:\d\d.*"
_DATE = (
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?|(?:19|20)\d\d[-/]\d\d"
    rf"|(?:\d\d?\.?[- ])?{_MONTH}[- ](?:\d\d?,? )?\d\d(?:\d\d)?)(?:[T, ]+{_TIME})?|{_TIME}"
)
_QUANTITY = r"[-+(]?(?:[$€£¥] ?-?\d[\d.,' ]*|\d[\d.,' ]*(?:[%$€£¥]|[ °]\pL[\pL/²³]{0,4}))\)?"
_DATE_NAME = re.compile(r"(.*[\W_])?(date|datetime|timestamp)", re.IGNORECASE)
_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uid|identifier|serial)|id[\W_].*"
    r"|(row|record|sample|case|serial|order|run)[\W_]*(number|num|no|nr|#)\.?|row|nr\.?|no\.|#)"
    r"|.*[a-z](Id|ID)|No"
)


class TableWarning(UserWarning):
    """Rows or columns of a table were left out, or were read in a way that the user should know."""


class Kind(NamedTuple):
    """With no field set, a column of numbers."""

    levels: tuple[str, ...] = ()
    unusable: str = ""
    """Why the column is left out, as the end of a sentence."""
    remark: str = ""

    def notes(self, name: str) -> list[str]:
        if self.unusable:
            return [f"Left out the column {name!r}: {self.unusable}."]
        return [f"In the column {name!r}, {self.remark}."] if self.remark else []


def tell(notes: Iterable[str]) -> None:
    if text := "\n".join(notes):
        warnings.warn(text, TableWarning, stacklevel=3)


def kind_of(cells: "pd.Series[Any]", name: str) -> Kind:
    """Numbers with a stray word count as numbers, so that reading them names the cell."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return _text_kind(cells, name, is_declared=True)
    held = pd.api.types.infer_dtype(cells, skipna=True)
    if held == "boolean":
        return Kind(TRUTH)
    if held in _DATE_TYPES:
        return Kind(unusable="it holds dates or times")
    if held == "bytes":
        return Kind(unusable="it holds bytes")
    if held not in _NUMBER_TYPES:
        return _text_kind(cells, name, is_declared=False)
    # Values alone cannot tell a serial number from a year or a step, so the name must agree.
    if _ID_NAME.fullmatch(name) and _are_serial(cells.dropna()):
        return Kind(unusable="it numbers the rows. Rename it if it is a measurement")
    # As days in a spreadsheet, as 20240105 or as seconds, dates since 1955 are all this large.
    if _DATE_NAME.fullmatch(name) and held != "empty" and cells.min() > 20_000:
        return Kind(unusable="it holds dates or times. Rename it to use them as numbers")
    return Kind()


def _are_serial(numbers: "pd.Series[Any]") -> bool:
    return len(numbers) > 2 and numbers.is_unique and bool((numbers % 1 == 0).all())


def _text_kind(cells: "pd.Series[Any]", name: str, *, is_declared: bool) -> Kind:
    codes, texts = distinct_texts(cells)
    counts = pd.Series(np.bincount(codes[codes >= 0], minlength=len(texts)))
    is_filled = ~texts.isin(MISSING)
    is_level = is_filled | texts.isin(_words_that_are_levels(texts[is_filled]))
    is_number = look_like_numbers(bare := unsigned(texts))
    if (is_number & (bare != texts))[is_filled].all():  # 5% and 10% alone may well be levels
        is_number = look_like_numbers(texts)
    if not is_declared and is_number.any() and not _ID_NAME.fullmatch(name):
        is_word = ~is_number & (is_filled | (is_level & texts.isin(_MINUS)))
        if _are_measurements(bare[is_number], counts[is_number], counts[is_word]):
            return Kind()
    texts, counts = texts[is_level], counts[is_level]
    if texts.empty:
        return Kind(unusable="it is empty")
    if not is_declared and _mostly(texts.str.fullmatch(_DATE, case=False), counts):
        return Kind(unusable="it holds dates or times")
    # Spellings only merge, so this many can never be few enough.
    if len(texts) <= 10 * MAX_LEVELS:
        kind = _levels(texts, counts, is_declared=is_declared, is_mixed=bool(is_number.any()))
        n_levels = len(kind.levels)
        if n_levels == 1:
            return Kind(unusable=f"its only value is {kind.levels[0]!r:.60}")
        repeat = counts.sum() >= n_levels * (1.5 if n_levels <= _FEW else 2)
        is_prose = _mostly(texts.str.len() > _SENTENCE_LENGTH, counts)
        if n_levels <= MAX_LEVELS and (is_declared or n_levels == 2 or repeat) and not is_prose:
            return kind
    return Kind(unusable=_why_no_levels(texts, counts))


def _are_measurements(texts: Cells, numbers: "pd.Series[int]", words: "pd.Series[int]") -> bool:
    """Whether a column with these counts of each number and each word is one of numbers."""
    n_numbers, n_words = numbers.sum(), words.sum()
    if n_words < max(2, _RARE * (n_numbers + n_words)) and n_words <= n_numbers:
        return True
    if texts.str.fullmatch(r"\d+(\.0)?").all():
        are_levels = len(numbers) <= _FEW and 2 * len(numbers) <= n_numbers  # 2, 3, 4, 5more
        if are_levels or len(words) > _FEW:  # or codes, of which only some have letters
            return False
    return bool(n_numbers >= n_words or len(numbers) > min(len(words), _FEW))


def _words_that_are_levels(others: Cells) -> list[str]:
    """Among words, "None" is an answer. Among codes such as EU and APAC, so is "NA"."""
    if (others == "+").any():  # as in a factorial design
        return ["None", *_MINUS]
    among_codes = len(others) and others.str.fullmatch("[A-Z]{2,5}").all()
    is_truth = len(others) <= _FEW and _is_truth(set(others.str.lower()))
    return [] if is_truth else ["None", "NA"] if among_codes else ["None"]


def _is_truth(keys: set[str]) -> bool:
    return any(
        keys & true and keys & false and keys <= true | false for true, false in _TRUTH_PAIRS
    )


def _levels(texts: Cells, counts: "pd.Series[int]", *, is_declared: bool, is_mixed: bool) -> Kind:
    """Sorted, and each in its commonest spelling, so that the order of rows plays no part."""
    spellings: dict[str, Counter[str]] = {}
    for text, count in sorted(zip(texts, counts, strict=True)):
        spellings.setdefault(level_key(text), Counter())[level_text(text)] += count
    groups = [spellings[key] for key in sorted(spellings)]
    alike = [sorted(group) for group in groups if len(group) > 1]
    if alike and (is_declared or len(groups) == 1):  # such as the genotypes AA, Aa and aa
        levels = tuple(text for group in groups for text in sorted(group))
        return Kind(levels, remark=f"{listed(levels)} are different levels" * (not is_declared))
    levels = tuple(level_label(group.most_common(1)[0][0]) for group in groups)
    remarks = []
    if _is_truth(set(spellings)) and (len(levels) == 2 or not is_declared):
        levels = TRUTH
        if len(groups) > 2:
            remarks.append(f"{listed(sorted(spellings))} are read as true and false")
    elif is_declared:
        return Kind(levels)
    elif is_mixed:
        remarks.append(f"numbers and words are read as the levels {listed(levels)}")
    elif _is_nearly_truth(Counter({key: group.total() for key, group in spellings.items()})):
        remarks.append(f"{listed(levels)} are read as levels, not as true and false")
    if alike:
        merged = "; ".join(map(listed, alike))
        remarks.append(
            f"spellings are read as one level ({merged}). "
            "The option categories, or the dtype category, keeps them apart"
        )
    return Kind(levels, remark=", and ".join(remarks))


def _is_nearly_truth(counts: Counter[str]) -> bool:
    """As in yes, no and ye."""
    return _is_truth({key for key, _ in counts.most_common(2)}) or any(
        _is_truth(set(counts) - {key}) for key, count in counts.items() if count == 1
    )


def _why_no_levels(texts: Cells, counts: "pd.Series[int]") -> str:
    if _mostly(texts.str.fullmatch(_QUANTITY), counts):
        return f"its numbers have a unit, as in {texts.iloc[0]!r:.60}. Remove the unit to use them"
    if _mostly(texts.str.count(" ") >= 2, counts):
        return "it holds free text"
    if 2 * len(texts) > counts.sum():
        return "it holds identifiers or free text, as its values hardly repeat"
    return f"it has {len(texts):,} different values, and the limit for levels is {MAX_LEVELS}"


def _mostly(holds: "pd.Series[bool]", counts: "pd.Series[int]") -> bool:
    return bool(2 * counts[holds].sum() > counts.sum())
