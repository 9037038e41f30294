"""The program that reads an SPSS, Stata or SAS file, for `isolation.run_parser`."""

import math
import re
from typing import Any

import pyreadstat

from linkwright.tables.isolation import CELLS_PER_MESSAGE, send, start_parser
from linkwright.tables.numbers import whole_number_text

_READERS: dict[str, Any] = {
    "SPSS": pyreadstat.read_sav,
    "Stata": pyreadstat.read_dta,
    "SAS": pyreadstat.read_sas7bdat,
    "SAS transport": pyreadstat.read_xport,
}
_ZERO_PADDED = re.compile(r"(?:N|Z|%0)(\d{1,2})(?:\.0?[fg]?)?")  # In SPSS N5, in SAS Z5., in Stata %05.0f.


def _written(value: Any, labels: dict[Any, str], digits: int) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if value in labels:
        return labels[value]
    if isinstance(value, int | float) and float(value).is_integer():
        return whole_number_text(value).zfill(digits)
    return str(value).removesuffix(" 00:00:00")


def _print_columns(path: str, kind: str, encoding: str) -> None:
    columns, about = _READERS[kind](path, output_format="dict", encoding=encoding or None)
    height = max(map(len, columns.values()), default=0)
    send(names=list(columns), height=height, encoding=encoding or about.file_encoding or "utf-8")
    step = CELLS_PER_MESSAGE // max(len(columns), 1) + 1
    for start in range(0, height, step):
        block = []
        for name, values in columns.items():
            labels = about.variable_value_labels.get(name, {})
            padding = _ZERO_PADDED.fullmatch(about.original_variable_types.get(name) or "")
            digits = int(padding[1]) if padding else 0
            block.append([_written(value, labels, digits) for value in values[start : start + step]])
        send(columns=block)


if __name__ == "__main__":
    try:
        _print_columns(*start_parser())
    except UnicodeError:
        send(fault="encoding")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        send(fault="encoding" if re.search("encoding|character set", str(error)) else "damaged")
