"""The merged list: its columns, and which value of an entity survives in each."""
