"""Count the invented lists in legacy encodings that each detector reads rightly.

    pip install chardetng-py && python benchmarks/encoding_detection.py

docs/reference/files.md has the figures.
"""

from collections.abc import Callable, Iterator

import chardet
import chardetng_py
from faker import Faker

from linkwright.tables.decoding import detect_encoding

WESTERN = [
    (locale, "cp1252")
    for locale in ["es_ES", "fr_FR", "de_DE", "pt_BR", "it_IT", "sv_SE", "da_DK", "fi_FI", "en_IE"]
]
OTHER = [
    *[(locale, "cp1250") for locale in ("pl_PL", "cs_CZ", "hu_HU", "hr_HR", "sk_SK", "sl_SI", "ro_RO")],
    ("tr_TR", "cp1254"),
    ("ru_RU", "cp1251"),
    ("el_GR", "cp1253"),
    ("lt_LT", "cp1257"),
    ("ja_JP", "cp932"),
    ("zh_CN", "gbk"),
    ("ko_KR", "cp949"),
]
MAC_AND_DOS = [("fr_FR", "mac_roman"), ("de_DE", "mac_roman"), ("de_DE", "cp850"), ("es_ES", "cp850")]
LENGTHS = (3, 10, 50, 300)
LISTS_PER_LENGTH = 3

DETECTORS: dict[str, Callable[[bytes], str | None]] = {
    "Linkwright": detect_encoding,
    "chardet, all eras": lambda data: chardet.detect(data, prefer_superset=True)["encoding"],
    "chardet, web": lambda data: chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True
    )["encoding"],
    "chardetng": lambda data: chardetng_py.detect(data, allow_utf8=True),
}


def invented_lists(locale: str, encoding: str) -> Iterator[bytes]:
    fake = Faker(locale)
    fake.seed_instance(1)
    for length in LENGTHS * LISTS_PER_LENGTH:
        rows = [f"{n};{fake.name()};{fake.city()};{fake.ascii_email()}" for n in range(length)]
        yield "\r\n".join(["id;name;city;email", *rows]).encode(encoding, errors="ignore")


def main() -> None:
    for group, pairs in {"Western": WESTERN, "Other": OTHER, "Mac and DOS": MAC_AND_DOS}.items():
        lists = [(data, *pair) for pair in pairs for data in invented_lists(*pair) if not data.isascii()]
        for name, detect in DETECTORS.items():
            missed = [
                locale
                for data, locale, encoding in lists
                if data.decode(detect(data) or "ascii", errors="replace") != data.decode(encoding)
            ]
            print(f"{group}, {name}: {len(lists) - len(missed)} of {len(lists)}", *missed)


if __name__ == "__main__":
    main()
