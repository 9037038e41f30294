"""Linking without names, by cryptographic long-term keys (CLKs; Schnell, Bachteler and Reiher, 2011).

A CLK is a Bloom filter in which keyed hashes of a row's q-grams set bits. `fields` chooses what is hashed,
`bloom` hashes it as clkhash does, and `files` writes and reads encoded files. `search` finds similar
filters, and `odds` says how likely each such pair is to be a match.
"""
