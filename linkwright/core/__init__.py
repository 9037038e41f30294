"""Values and algorithms that every stage uses: scopes, pairs, groups, hashes, threads and saved steps."""
