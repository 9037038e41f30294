"""For the apps above this one that keep anything which could quote a row."""

from django.dispatch import Signal

# Sent within an erasure's transaction, with `subjects` (the ids of all that it changes) and `redactor`.
erased = Signal()
