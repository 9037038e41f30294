"""The name under which the manual of 0.1.0 has a metric import its column."""

from linkwright.core.encoded_column import EncodedColumn

Values = EncodedColumn
