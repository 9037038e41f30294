"""The parts of one name or address, as Prepare splits it."""

import pyarrow as pa

from linkwright.text.address_parser import written_address_parts
from linkwright.text.name_parser import written_name_parts


def texts(*values):
    return pa.array(values, pa.large_string())


def name_parts(name):
    return [part[0].as_py() for part in written_name_parts(texts(name))]


def address_parts(address):
    return [part[0].as_py() for part in written_address_parts(texts(address))]
